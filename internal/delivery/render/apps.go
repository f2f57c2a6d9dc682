package render

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/names"
)

// FewRenders is how many results of one app take too little memory to be worth dropping.
const FewRenders = 128

// Renderer serves one WorkloadApp. Most apps are the same in
// most of its rollouts, so each is prepared once, and rendered once for a cluster.
type Renderer struct {
	Workload types.NamespacedName
	// Home is the namespace that Argo CD runs in.
	Home string
	// Installed is nil for one that only reads what has been recorded, and so checks no field.
	Installed *Installed
	// Filled counts the times that it has had no result at hand.
	Filled int

	templates map[string]*template
}

// Apps is a list of apps that has been checked, and is ready for any cluster.
type Apps struct {
	// Names are in the order of the list.
	Names []string
	// Keys are the labels and vars that any of them uses, sorted.
	Keys []string

	byName map[string]*template
	needs  map[string][]string
}

// AppError is a fault in one entry of spec.apps. The plugin goes by it to point at the entry's line.
type AppError struct {
	App string
	Err error
}

func (e *AppError) Error() string { return fmt.Sprintf("app %s: %v", e.App, e.Err) }

func (e *AppError) Unwrap() error { return e.Err }

// Prepare refuses what is wrong whichever cluster it is for.
func (r *Renderer) Prepare(given []v1alpha1.App) (*Apps, error) {
	apps, keys := &Apps{byName: map[string]*template{}, needs: map[string][]string{}}, sets.New[string]()
	for i := range given {
		apps.Names = append(apps.Names, given[i].Name)
	}
	for i := range given {
		t, err := r.templateOf(&given[i])
		if err == nil {
			err = apps.checkDependencies(&given[i])
		}
		if err != nil {
			return nil, &AppError{App: given[i].Name, Err: err}
		}
		apps.byName[given[i].Name] = t
		keys.Insert(t.keys...)
	}
	for _, name := range apps.Names {
		needs, cycle := Reach(name, func(name string) []string { return apps.byName[name].app.DependsOn })
		if cycle != nil {
			return nil, fmt.Errorf("the apps' dependsOn form a cycle: %s; remove one of its steps",
				strings.Join(cycle, " -> "))
		}
		apps.needs[name] = needs
	}
	apps.Keys = sets.List(keys)
	return apps, nil
}

// templateOf goes by content, so that rollouts that have the same entry share all that is rendered from it.
func (r *Renderer) templateOf(app *v1alpha1.App) (*template, error) {
	id := Digest(app)
	if known := r.templates[id]; known != nil {
		return known, nil
	}
	t := &template{
		workload: r.Workload, home: r.Home, installed: r.Installed, filled: &r.Filled,
		app: app, rendered: map[string]rendered{},
	}
	if err := t.prepare(); err != nil {
		return nil, err
	}
	if r.templates == nil {
		r.templates = map[string]*template{}
	}
	r.templates[id] = t
	return t, nil
}

// Trim drops the results of each app that has more than a few.
func (r *Renderer) Trim() {
	for _, t := range r.templates {
		if len(t.rendered) > FewRenders {
			t.rendered = map[string]rendered{}
		}
	}
}

func (a *Apps) checkDependencies(app *v1alpha1.App) error {
	for _, name := range app.DependsOn {
		if !slices.Contains(a.Names, name) {
			return fmt.Errorf("dependsOn names %s, which is not among the apps (%s); "+
				"another WorkloadApp goes in spec.dependsOn", name, names.List(a.Names, 10))
		}
	}
	return nil
}

// CheckFields refuses a field that Argo CD would not take, whichever cluster it is for. It is not part of
// Prepare: if Argo CD loses a field that is on record, Render refuses only the apps that have it.
func (a *Apps) CheckFields() error {
	for _, name := range a.Names {
		if err := a.byName[name].checkFields(); err != nil {
			return &AppError{App: name, Err: err}
		}
	}
	return nil
}

// Has reports whether an app is in the list, for whichever clusters.
func (a *Apps) Has(app string) bool { return a.byName[app] != nil }

// SameEntry reports whether two lists of one Renderer have the same entry for an app.
func (a *Apps) SameEntry(other *Apps, app string) bool { return a.byName[app] == other.byName[app] }

// MayLack reports whether a cluster without a key can get apps that read it: selectors and defaults allow for that.
func (a *Apps) MayLack(key string) bool {
	defaults := func(app string) bool { return slices.Contains(a.byName[app].defaulted, key) }
	return strings.HasPrefix(key, LabelPrefix) || slices.ContainsFunc(a.Names, defaults)
}

// NamesProject reports whether an app has a project of its own, for whichever clusters.
func (a *Apps) NamesProject(app string) bool { return a.Has(app) && a.byName[app].namesProject }

// Needs returns the apps that one depends on, directly or not, nearest first.
func (a *Apps) Needs(app string) []string { return a.needs[app] }

// GoesTo reports whether an app is for a cluster that has these values.
func (a *Apps) GoesTo(app string, cluster *Cluster, values Values) bool {
	return a.Has(app) && a.byName[app].goesTo.matchesWith(cluster, values)
}

// Render returns neither an App nor an error if the app is not for this cluster.
func (a *Apps) Render(app string, cluster *Cluster, values Values) (*App, error) {
	if !a.GoesTo(app, cluster, values) {
		return nil, nil
	}
	return a.byName[app].render(cluster, values)
}

// Automation returns what auto-sync does for an app on a cluster, whether or not its other variables can be filled in.
func (a *Apps) Automation(app string, cluster *Cluster, values Values) argocd.Automated {
	if !a.GoesTo(app, cluster, values) {
		return argocd.Automated{}
	}
	t := a.byName[app]
	return t.automation(cluster, values)
}

// HasLiteral reports whether an app has a variable that is to stay as it is written.
func (a *Apps) HasLiteral(app string) bool {
	return a.Has(app) && strings.Contains(argocd.JSON(a.byName[app].app), "|"+typeLiteral+"}")
}

// Digest identifies anything that came out of JSON. Digests are stored, so the JSON tags that they cover are a format.
func Digest(value any) string { return names.Hash(argocd.JSON(value)) }
