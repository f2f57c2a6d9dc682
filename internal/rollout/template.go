package rollout

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/types"
	strictjson "sigs.k8s.io/json"

	"github.com/argofleet/argofleet/api/v1alpha1"
)

// template is one entry of spec.apps, ready for any cluster.
type template struct {
	workload  types.NamespacedName
	home      string
	app       *v1alpha1.App
	goesTo    matcher
	overrides []matcher
	// needs are the apps that it depends on, directly or not. needsText is the same, as an annotation.
	needs     []string
	needsText string
	// text is the app as JSON, without what is the same for every cluster.
	text []byte
	// plain serves every cluster that no override picks. It is nil for an app that has variables.
	plain *entry
}

// prepare refuses what is wrong whichever cluster it is for.
func (t *template) prepare() (err error) {
	if t.goesTo, err = newMatcher(t.app.Clusters); err != nil {
		return err
	}
	bare := *t.app
	bare.Clusters, bare.Overrides, bare.DependsOn = nil, nil, nil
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
		t.plain, err = t.newEntry(&bare)
	}
	return err
}

func (t *template) checkOverride(patch []byte) error {
	text, err := jsonpatch.MergePatch(t.text, patch)
	if err != nil {
		return err
	}
	app, err := decodeApp(text)
	// These are not in the text, so even a null would pass unnoticed.
	var fixed struct{ DependsOn, Clusters, Overrides json.RawMessage }
	if err == nil && (app.Name != t.app.Name || json.Unmarshal(patch, &fixed) != nil || len(fixed.DependsOn)+len(fixed.Clusters)+len(fixed.Overrides) > 0) {
		return errors.New("it cannot change name, dependsOn, clusters or overrides")
	}
	return err
}

func decodeApp(text []byte) (*v1alpha1.App, error) {
	app := &v1alpha1.App{}
	unknown, err := strictjson.UnmarshalStrict(text, app)
	return app, cmp.Or(append(unknown, err)...)
}

// entryFor applies the overrides that pick a cluster, and then its variables.
func (t *template) entryFor(cluster *Cluster) (_ *entry, err error) {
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
	app, err := fillIn(text, cluster)
	if err != nil {
		return nil, err
	}
	return t.newEntry(app)
}

// applicationName takes a nil entry for one that cannot be rendered.
func (t *template) applicationName(from *entry, cluster *Cluster) string {
	if from != nil && from.name != "" {
		return from.name
	}
	return ApplicationName(t.workload, t.app.Name, cluster.NamespacedName)
}
