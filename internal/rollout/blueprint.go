package rollout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/names"
)

// blueprint is a list of apps that has been checked, and is ready for any cluster.
type blueprint struct {
	templates []*template
	byName    map[string]*template
}

func (p *planner) newBlueprint(apps []v1alpha1.App) (*blueprint, error) {
	b := &blueprint{byName: map[string]*template{}}
	for i := range apps {
		t := &template{workload: p.key, home: p.state.Home, app: &apps[i]}
		b.templates, b.byName[t.app.Name] = append(b.templates, t), t
	}
	for _, t := range b.templates {
		err := t.prepare()
		if err == nil {
			err = b.checkDependencies(t.app)
		}
		if err != nil {
			return nil, fmt.Errorf("app %s: %w", t.app.Name, err)
		}
	}
	for _, t := range b.templates {
		var cycle []string
		if t.needs, cycle = reach(t.app.Name, func(name string) []string { return b.byName[name].app.DependsOn }); cycle != nil {
			return nil, fmt.Errorf("the apps' dependsOn form a cycle: %s; remove one of its steps", strings.Join(cycle, " -> "))
		}
		t.needsText = strings.Join(slices.Sorted(slices.Values(t.needs)), ",")
	}
	return b, nil
}

func (b *blueprint) checkDependencies(app *v1alpha1.App) error {
	for _, name := range app.DependsOn {
		if b.byName[name] == nil {
			known := make([]string, len(b.templates))
			for i, t := range b.templates {
				known[i] = t.app.Name
			}
			return fmt.Errorf("dependsOn names %s, which is not among the apps (%s); another WorkloadApp goes in spec.dependsOn", name, names.List(known, 10))
		}
	}
	return nil
}

func (b *blueprint) countApplications(clusters []*Cluster) (count int) {
	for _, t := range b.templates {
		for _, cluster := range clusters {
			if t.goesTo.matches(cluster) {
				count++
			}
		}
	}
	return count
}

// render returns an app's entry for a cluster, or nil if this blueprint has none that is valid.
func (b *blueprint) render(app string, cluster *Cluster) *entry {
	if b == nil || b.byName[app] == nil || !b.byName[app].goesTo.matches(cluster) {
		return nil
	}
	entry, _ := b.byName[app].entryFor(cluster)
	return entry
}
