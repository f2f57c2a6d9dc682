package status

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/cli/output"
	"github.com/argofleet/argofleet/internal/fleet"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// tree is a way of drawing a fleet.
type tree struct {
	colours output.Colours
	// expand gives every ready cluster and app a line of its own.
	expand bool
	// wide shows each app on each cluster, with its stage, rollout, revision and Application.
	wide bool
}

// row is one line of the table.
type row struct {
	// branch is the lines that are drawn before the label.
	branch, label string
	*fleet.Node
}

// draw returns a table whose first column is the tree.
func (t tree) draw(shown *fleet.Fleet) string {
	var rows []row
	for _, instance := range shown.Instances {
		root := row{label: instance.Kind + " " + instance.Namespace + "/" + instance.Name, Node: instance}
		rows = t.descend(append(rows, root), instance, "")
	}
	var text strings.Builder
	t.align(&text, rows)
	for _, missing := range shown.Missing {
		text.WriteString(missing + " does not exist.\n")
	}
	if len(shown.Hidden) > 0 {
		text.WriteString("Left out, since you may not read them: namespaces " + names.List(shown.Hidden, 10) + ".\n")
	}
	if text.Len() == 0 {
		return "There are no argofleet resources here; choose a namespace with -n, or all with -A.\n"
	}
	return text.String()
}

// align pads by hand, since a colour's codes take no room on the screen.
func (t tree) align(text *strings.Builder, rows []row) {
	var table [][]string
	for _, one := range rows {
		table = append(table, one.cells(t.wide))
	}
	if t.wide && len(rows) > 0 {
		heading := []string{"NAME", "STATUS", "STAGE", "ROLLOUT", "REVISION", "APPLICATION", "MESSAGE"}
		plain := row{Node: &fleet.Node{State: fleet.Unknown}}
		table, rows = slices.Insert(table, 0, heading), slices.Insert(rows, 0, plain)
	}
	widths := map[int]int{}
	for _, cells := range table {
		for column, cell := range cells {
			widths[column] = max(widths[column], utf8.RuneCountInString(cell))
		}
	}
	for i, cells := range table {
		for column, cell := range cells {
			if column == 1 {
				cells[column] = t.colours.In(rows[i].colour(), cell)
			}
			cells[column] += strings.Repeat(" ", widths[column]-utf8.RuneCountInString(cell))
		}
		text.WriteString(strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
	}
}

func (r row) cells(wide bool) []string {
	if !wide {
		message := r.message()
		if r.Kind == fleet.KindApp && r.Revision != "" {
			message = strings.TrimSuffix(output.OneLine(r.Revision)+", "+message, ", ")
		}
		return []string{r.branch + r.label, r.verdict(), message}
	}
	rollout, message := "", r.message()
	if r.Message == r.Revision {
		message = ""
	}
	if r.Rollout != 0 {
		rollout = strconv.FormatInt(r.Rollout, 10)
	}
	return []string{
		r.branch + r.label, r.verdict(), output.OneLine(r.Stage), rollout, output.OneLine(r.Revision),
		output.OneLine(r.Application), message,
	}
}

// descend appends the rows below a node. Indent continues the branches of its ancestors.
func (t tree) descend(rows []row, parent *fleet.Node, indent string) []row {
	children := parent.Children
	if len(parent.Targets) > 0 {
		// Each of those has a target, which says the same and more.
		children = slices.DeleteFunc(slices.Clone(children), func(node *fleet.Node) bool {
			return node.Kind == fleet.KindApp &&
				slices.ContainsFunc(parent.Targets, func(target *fleet.Node) bool {
					return target.Name == node.Name && (node.Cluster == "" || node.Cluster == target.Cluster)
				})
		})
	}
	children = slices.Concat(t.fold(children), parent.Targets)
	for i, child := range children {
		branch, below := "├─ ", "│  "
		if i == len(children)-1 {
			branch, below = "└─ ", "   "
		}
		rows = t.descend(append(rows, row{indent + branch, label(child, parent), child}), child, indent+below)
	}
	return rows
}

var allApps = strings.NewReplacer(
	fleet.KindApp+" "+fleet.AllApps, "All apps", fleet.KindHold+" "+fleet.AllApps, "Hold")

// label gives a namespace only where it differs from the parent's, as a tenant's does.
func label(node, parent *fleet.Node) string {
	name := strings.TrimPrefix(node.Workload+"/"+node.Name, "/")
	if node.Namespace != "" && node.Namespace != parent.Namespace {
		name = node.Namespace + "/" + name
	}
	if node.Cluster != "" {
		name += " on " + node.Cluster
	}
	return allApps.Replace(output.OneLine(node.Kind + " " + name))
}

func (r row) message() string {
	if r.SoakUntil != nil {
		return output.OneLine(r.Message) + ", until " + output.Time(r.SoakUntil.Time)
	}
	return output.OneLine(r.Message)
}

// verdict starts with a mark, so that it reads the same without colours.
func (r row) verdict() string {
	switch reason := output.OneLine(r.Reason); {
	case r.State == fleet.Ready && r.Kind == fleet.KindRollout:
		return "✔ " + reason
	case r.State == fleet.Ready:
		return "✔ Ready"
	case r.Healthy:
		return "✔ Healthy"
	case r.Kind == fleet.KindWarning:
		return "! " + reason
	case r.State == fleet.Unknown:
		return strings.TrimSpace("· " + reason)
	case r.colour() == output.Red:
		return "✘ " + reason
	default:
		return "… " + reason
	}
}

// transient lists the reasons that are part of the usual course. Any other is shown as a failure.
var transient = []string{
	v1alpha1.ReasonProgressing, v1alpha1.ReasonDeleting, v1alpha1.ReasonDraining, v1alpha1.ReasonPodsNotReady,
	v1alpha1.ReasonInstancePending, v1alpha1.ReasonSoaking, v1alpha1.ReasonWaitingForDependency,
	v1alpha1.ReasonWaitingForStage, v1alpha1.ReasonWaitingForTurn, v1alpha1.ReasonHeld, v1alpha1.ReasonResolving,
	v1alpha1.ReasonSyncWindowClosed, v1alpha1.ReasonWaitingForWindow, v1alpha1.ReasonChecking,
	v1alpha1.ReasonWaitingForApproval, string(v1alpha1.StageWaiting), string(v1alpha1.StageEmpty),
}

// colour is red for whatever a person has to mend, even if the operator still calls it waiting.
func (r row) colour() output.Colour {
	switch {
	case r.State == fleet.Ready || r.Healthy:
		return output.Green
	case r.Kind == fleet.KindWarning:
		return output.Yellow
	case r.State == fleet.Unknown:
		return output.Plain
	case r.State == fleet.Waiting && slices.Contains(transient, r.Reason):
		return output.Yellow
	default:
		return output.Red
	}
}
