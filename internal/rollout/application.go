package rollout

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/names"
)

const (
	// MaxInlineValues is the most that one app's inline Helm values may take, in
	// bytes. Argo CD copies them into status many times, towards etcd's size limit.
	MaxInlineValues = 64 << 10

	// maxNameLength is Helm's limit on release names, which default to the Application's name.
	maxNameLength = 53

	historyLimit = 3
)

// ApplicationName names the Application of one app on one cluster. The scheme
// can never change, because renaming an Application is deleting it.
func ApplicationName(workload types.NamespacedName, app string, cluster types.NamespacedName) string {
	hash := names.Hash(workload.Namespace, workload.Name, app, cluster.Namespace, cluster.Name)
	return names.Join(maxNameLength, hash, workload.Name, app, cluster.Name)
}

// template is one app's Application, lacking only a cluster.
type template struct {
	workload types.NamespacedName
	home     string
	app      string
	spec     argocd.ApplicationSpec
	// given holds the sources as the user wrote them.
	given []v1alpha1.Source
}

func newTemplates(workload *v1alpha1.WorkloadApp, home string) ([]template, error) {
	key := manifest.Key(workload)
	templates := make([]template, 0, len(workload.Spec.Apps))
	for _, app := range workload.Spec.Apps {
		compared, err := renderSources(app)
		if err != nil {
			return nil, fmt.Errorf("app %s: %w", app.Name, err)
		}
		compared.Destination.Namespace = cmp.Or(app.Namespace, app.Name)
		templates = append(templates, template{workload: key, home: home, app: app.Name, given: sourcesOf(app), spec: argocd.ApplicationSpec{
			Compared:             compared,
			Project:              ProjectName(key),
			SyncPolicy:           defaultSyncPolicy(),
			RevisionHistoryLimit: historyLimit,
		}})
	}
	return templates, nil
}

// render shares the template's sources among all clusters, so the result is read-only.
func (t template) render(cluster Cluster) *argocd.Application {
	spec := t.spec
	spec.Destination.Server = cluster.Server
	return &argocd.Application{
		TypeMeta: manifest.TypeMeta(argocd.ApplicationKind),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: t.home,
			Name:      ApplicationName(t.workload, t.app, cluster.NamespacedName),
			Labels: manifest.Merge(
				manifest.WorkloadOwner.Labels(t.workload),
				manifest.ClusterOwner.Labels(cluster.NamespacedName),
				map[string]string{v1alpha1.LabelApp: t.app},
			),
		},
		Spec: spec,
	}
}

func sourcesOf(app v1alpha1.App) []v1alpha1.Source {
	if app.Source != nil {
		return []v1alpha1.Source{*app.Source}
	}
	return app.Sources
}

func renderSources(app v1alpha1.App) (argocd.Compared, error) {
	given := sourcesOf(app)
	sources, valuesSize := make([]v1alpha1.Source, len(given)), 0
	for i := range given {
		source, err := argocd.NormalSource(&given[i])
		if err != nil {
			return argocd.Compared{}, err
		}
		// A folder in Git gets Helm options only on request: they would force it to be read as a chart.
		if source.Chart != "" && source.Helm == nil {
			source.Helm = &v1alpha1.HelmSource{}
		}
		if helm := source.Helm; helm != nil {
			helm.ReleaseName = cmp.Or(helm.ReleaseName, app.Name)
			valuesSize += len(helm.Values)
		}
		sources[i] = source
	}
	if valuesSize > MaxInlineValues {
		return argocd.Compared{}, fmt.Errorf("its inline Helm values take %d bytes, and the limit is %d; move them to a file in helm.valueFiles",
			valuesSize, MaxInlineValues)
	}
	if app.Source != nil {
		return argocd.Compared{Source: sources[0]}, nil
	}
	return argocd.Compared{Sources: sources}, nil
}

func defaultSyncPolicy() *argocd.SyncPolicy {
	return &argocd.SyncPolicy{
		Automated:   &argocd.Automated{Prune: true, SelfHeal: true},
		SyncOptions: []string{"CreateNamespace=true"},
		Retry:       &argocd.Retry{Limit: 5, Backoff: argocd.Backoff{Duration: "5s", Factor: 2, MaxDuration: "3m"}},
	}
}
