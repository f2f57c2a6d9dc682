package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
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

// entry is an app with nothing left to fill in but its project, its cluster's address and its pins.
type entry struct {
	template *template
	spec     argocd.ApplicationSpec
	// given holds the sources as the user wrote them.
	given []v1alpha1.Source
	// refs identifies what each source follows. It is empty for one whose revision cannot move.
	refs []string
	// name is the applicationName, if it has one.
	name           string
	appOfApps      bool
	timeout        time.Duration
	deletionPolicy v1alpha1.WorkloadDeletionPolicy
}

func (t *template) newEntry(app *v1alpha1.App) (*entry, error) {
	if err := checkApp(app); err != nil {
		return nil, err
	}
	compared, err := renderSources(*app)
	if err != nil {
		return nil, err
	}
	compared.Destination.Namespace, compared.IgnoreDifferences = cmp.Or(app.Namespace, app.Name), app.IgnoreDifferences
	if app.AppOfApps {
		compared.Destination.Namespace = t.home
	}
	e := &entry{
		template: t, given: sourcesOf(*app), name: app.ApplicationName, appOfApps: app.AppOfApps, timeout: defaultTimeout, deletionPolicy: app.DeletionPolicy,
		spec: argocd.ApplicationSpec{Compared: compared, SyncPolicy: syncPolicy(app), RevisionHistoryLimit: historyLimit},
	}
	if app.Timeout != nil && app.Timeout.Duration > 0 {
		e.timeout = app.Timeout.Duration
	}
	for _, source := range e.given {
		e.refs = append(e.refs, refOf(&source))
	}
	return e, nil
}

// refOf is the same for the ways in which people write one repository and its default branch.
func refOf(source *v1alpha1.Source) string {
	if !argocd.Moves(source) {
		return ""
	}
	repository := strings.TrimSuffix(strings.TrimRight(source.RepoURL, "/"), ".git")
	return names.Hash(repository, source.Chart, cmp.Or(source.TargetRevision, "HEAD"))
}

// checkApp repeats the schema's rules, which overrides and variables get around.
func checkApp(app *v1alpha1.App) error {
	switch {
	case (app.Source != nil) == (len(app.Sources) > 0):
		return errors.New("set exactly one of source and sources; in an override, set the other to null")
	case app.Namespace != "" && len(validation.IsDNS1123Label(app.Namespace)) > 0:
		return fmt.Errorf("%q cannot name a namespace", names.Shorten(app.Namespace, 80))
	case app.Sync != "" && app.Sync != v1alpha1.SyncAutomatic && app.Sync != v1alpha1.SyncManual:
		return errors.New("sync must be Automatic or Manual")
	case app.DeletionPolicy != "" && app.DeletionPolicy != v1alpha1.WorkloadOrphan && app.DeletionPolicy != v1alpha1.WorkloadDelete:
		return errors.New("deletionPolicy must be Orphan or Delete")
	case app.AppOfApps && app.Namespace != "":
		return errors.New("an appOfApps goes to Argo CD's own namespace; remove its namespace")
	case app.ApplicationName != "" && len(validation.IsDNS1123Subdomain(app.ApplicationName)) > 0:
		return fmt.Errorf("%q cannot name an Application; use lower-case letters, digits, dots and hyphens", names.Shorten(app.ApplicationName, 80))
	}
	for _, source := range sourcesOf(*app) {
		switch {
		case source.RepoURL == "" || source.RepoURL[0] == '!' || strings.ContainsAny(source.RepoURL, "* \t\r\n"):
			return errors.New("a source needs a repoURL, with no space or wildcard in it")
		case source.Chart != "" && source.TargetRevision == "":
			return errors.New("a chart needs targetRevision, its version")
		}
	}
	return nil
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
			// An Application that is adopted by name has, as Argo CD's default, a release of that name.
			helm.ReleaseName = cmp.Or(helm.ReleaseName, app.ApplicationName, app.Name)
			if len(helm.ReleaseName) > maxNameLength {
				return argocd.Compared{}, fmt.Errorf("its Helm release would have a name of more than %d characters; set helm.releaseName to a shorter one", maxNameLength)
			}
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

// syncPolicy holds no false and no empty list. Argo CD drops those, and the two would rewrite the spec in turn for ever.
func syncPolicy(app *v1alpha1.App) *argocd.SyncPolicy {
	given := cmp.Or(app.SyncPolicy, &v1alpha1.SyncPolicy{})
	automated, backoff := given.Automated, given.Retry.Backoff
	policy := &argocd.SyncPolicy{
		SyncOptions:              given.SyncOptions,
		ManagedNamespaceMetadata: given.ManagedNamespaceMetadata,
		Retry: &argocd.Retry{Limit: ptr.Deref(given.Retry.Limit, 5), Backoff: argocd.Backoff{
			Duration: cmp.Or(backoff.Duration, "5s"), Factor: cmp.Or(backoff.Factor, 2), MaxDuration: cmp.Or(backoff.MaxDuration, "3m"),
		}},
	}
	if !slices.ContainsFunc(policy.SyncOptions, func(option string) bool { return strings.HasPrefix(option, "CreateNamespace=") }) {
		policy.SyncOptions = append([]string{"CreateNamespace=true"}, policy.SyncOptions...)
	}
	if app.Sync != v1alpha1.SyncManual && ptr.Deref(automated.Enabled, true) {
		policy.Automated = &argocd.Automated{Prune: ptr.Deref(automated.Prune, true), SelfHeal: ptr.Deref(automated.SelfHeal, true), AllowEmpty: automated.AllowEmpty}
	}
	return policy
}
