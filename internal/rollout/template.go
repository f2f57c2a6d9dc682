package rollout

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	strictjson "sigs.k8s.io/json"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
)

// template is one entry of spec.apps, ready for any cluster.
type template struct {
	workload      types.NamespacedName
	home, project string
	app           *v1alpha1.App
	goesTo        matcher
	overrides     []matcher
	// text is the app as JSON, without what picks clusters.
	text []byte
	// plain serves every cluster that no override picks. It is nil for an app that has variables.
	plain *entry
}

func newTemplates(workload *v1alpha1.WorkloadApp, home string) ([]template, error) {
	key := manifest.Key(workload)
	templates := make([]template, len(workload.Spec.Apps))
	for i := range templates {
		templates[i] = template{workload: key, home: home, project: cmp.Or(workload.Spec.Project, ProjectName(key)), app: &workload.Spec.Apps[i]}
		if err := templates[i].prepare(); err != nil {
			return nil, fmt.Errorf("app %s: %w", templates[i].app.Name, err)
		}
	}
	return templates, nil
}

// prepare refuses what is wrong whichever cluster it is for.
func (t *template) prepare() (err error) {
	if t.goesTo, err = newMatcher(t.app.Clusters); err != nil {
		return err
	}
	bare := *t.app
	bare.Clusters, bare.Overrides = nil, nil
	if t.text, err = json.Marshal(bare); err != nil {
		return err
	}
	t.overrides = make([]matcher, len(t.app.Overrides))
	for i := range t.app.Overrides {
		if t.overrides[i], err = newMatcher(&t.app.Overrides[i].Clusters); err == nil {
			err = t.checkOverride(t.app.Overrides[i].Patch.Raw)
		}
		if err != nil {
			return fmt.Errorf("overrides[%d]: %w", i, err)
		}
	}
	if !bytes.Contains(t.text, []byte(variablePrefix)) {
		t.plain, err = newEntry(&bare, t.project)
	}
	return err
}

func (t *template) checkOverride(patch []byte) error {
	text, err := jsonpatch.MergePatch(t.text, patch)
	if err != nil {
		return err
	}
	app, err := decodeApp(text)
	if err == nil && (app.Name != t.app.Name || app.Clusters != nil || app.Overrides != nil) {
		return errors.New("it cannot change name, clusters or overrides")
	}
	return err
}

func decodeApp(text []byte) (*v1alpha1.App, error) {
	app := &v1alpha1.App{}
	unknown, err := strictjson.UnmarshalStrict(text, app)
	return app, cmp.Or(append(unknown, err)...)
}

// entryFor applies the overrides that pick a cluster, and then its variables.
func (t *template) entryFor(cluster Cluster) (_ *entry, err error) {
	text, overridden := t.text, false
	for i, override := range t.overrides {
		if override.matches(cluster) {
			if text, err = jsonpatch.MergePatch(text, t.app.Overrides[i].Patch.Raw); err != nil {
				return nil, fmt.Errorf("overrides[%d]: %w", i, err)
			}
			overridden = true
		}
	}
	if t.plain != nil && !overridden {
		return t.plain, nil
	}
	app, err := decodeApp(text)
	if err == nil {
		app, err = fillIn(app, cluster)
	}
	if err != nil {
		return nil, err
	}
	return newEntry(app, t.project)
}

// application shares the entry's sources among clusters, so the result is read-only.
func (t *template) application(from *entry, cluster Cluster) *argocd.Application {
	spec := from.spec
	spec.Destination.Server = cluster.Server
	return &argocd.Application{
		TypeMeta: manifest.TypeMeta(argocd.ApplicationKind),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: t.home,
			Name:      ApplicationName(t.workload, t.app.Name, cluster.NamespacedName),
			Labels: manifest.Merge(
				manifest.WorkloadOwner.Labels(t.workload),
				manifest.ClusterOwner.Labels(cluster.NamespacedName),
				map[string]string{v1alpha1.LabelApp: t.app.Name},
			),
		},
		Spec: spec,
	}
}

func countApplications(templates []template, clusters []Cluster) (count int) {
	for i := range templates {
		for _, cluster := range clusters {
			if templates[i].goesTo.matches(cluster) {
				count++
			}
		}
	}
	return count
}
