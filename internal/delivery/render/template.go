package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	strictjson "sigs.k8s.io/json"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
)

// template is one entry of spec.apps, ready for any cluster.
type template struct {
	workload  types.NamespacedName
	home      string
	installed *Installed
	filled    *int
	app       *v1alpha1.App
	goesTo    Matcher
	overrides []Matcher
	// text is the app as JSON, without what is the same for every cluster.
	text []byte
	// variables are those that it or an override names, and keys the labels and vars that it depends on in any way.
	variables, keys []string
	// defaulted are the keys for which it gives a default somewhere.
	defaulted []string
	// namesProject is true if it or an override does.
	namesProject bool
	// rendered holds a result for each combination of overrides and variables' values.
	rendered map[string]rendered
	// patched holds the parsed app for each combination of overrides.
	patched map[string]any
}

type rendered struct {
	app *App
	err error
}

// prepare checks the overrides, and notes what the app reads of a cluster.
func (t *template) prepare() (err error) {
	if t.goesTo, err = NewMatcher(t.app.Clusters); err != nil {
		return err
	}
	if err := checkMetadataKeys(t.app); err != nil {
		return err
	}
	t.namesProject = t.app.Project != ""
	bare := *t.app
	bare.Clusters, bare.Overrides, bare.DependsOn = nil, nil, nil
	if t.text, err = json.Marshal(bare); err != nil {
		return err
	}
	t.patched = map[string]any{}
	t.noteVariables(t.text)
	plain := len(t.variables) == 0
	t.overrides = make([]Matcher, len(t.app.Overrides))
	for i := range t.app.Overrides {
		override := &t.app.Overrides[i]
		if t.overrides[i], err = NewMatcher(&override.Clusters); err == nil {
			err = t.checkOverride(override.Patch.Raw)
		}
		if err != nil {
			return fmt.Errorf("overrides[%d]: %w", i, err)
		}
		t.noteVariables(override.Patch.Raw)
	}
	t.variables = sets.List(sets.New(t.variables...))
	t.findKeys()
	// An app with no variables is wrong for every cluster if it is for any.
	if plain {
		// A misspelt field is the likelier cause of whatever else is wrong.
		if _, err = t.newApp(&bare); err != nil {
			return cmp.Or(t.checkFields(), err)
		}
	}
	return err
}

func (t *template) noteVariables(text []byte) {
	for _, v := range variablesIn(text) {
		t.variables = append(t.variables, v.path)
		if v.hasDefault {
			t.defaulted = append(t.defaulted, v.path)
		}
	}
}

// findKeys includes the labels that selectors read, since a change to those has to pass the stages too.
func (t *template) findKeys() {
	for _, path := range t.variables {
		if isKey(path) {
			t.keys = append(t.keys, path)
		}
	}
	for _, matcher := range append([]Matcher{t.goesTo}, t.overrides...) {
		for _, label := range matcher.keys {
			t.keys = append(t.keys, LabelPrefix+label)
		}
	}
}

func (t *template) checkOverride(patch []byte) error {
	text, err := jsonpatch.MergePatch(t.text, patch)
	if err != nil {
		return err
	}
	app, err := decodeApp(text)
	if err != nil {
		return err
	}
	// These are not in the text, so even a null would pass unnoticed.
	var fixed struct{ DependsOn, Clusters, Overrides json.RawMessage }
	err = json.Unmarshal(patch, &fixed)
	if err != nil || app.Name != t.app.Name || len(fixed.DependsOn)+len(fixed.Clusters)+len(fixed.Overrides) > 0 {
		return errors.New("it cannot change name, dependsOn, clusters or overrides")
	}
	t.namesProject = t.namesProject || app.Project != ""
	return checkMetadataKeys(app)
}

// decodeApp refuses unknown fields, but for those in a source or a sync policy, which are Installed's to check.
// No schema has checked an override's patch.
func decodeApp(text []byte) (*v1alpha1.App, error) {
	app := &v1alpha1.App{}
	unknown, err := strictjson.UnmarshalStrict(text, app)
	return app, cmp.Or(append(unknown, err)...)
}

// render gives clusters that agree in all that the app reads the very same App.
func (t *template) render(cluster *Cluster, values Values) (*App, error) {
	picked := t.pick(cluster, values)
	// The signature has the overrides, and each variable's value with its length, so that no two run together.
	signature := make([]byte, 0, 128)
	for _, i := range picked {
		signature = append(strconv.AppendInt(signature, int64(i), 10), ' ')
	}
	for _, path := range t.variables {
		if value, err := lookUp(path, cluster, values); err == nil {
			signature = strconv.AppendInt(append(signature, ':'), int64(len(value)), 10)
			signature = append(append(signature, ':'), value...)
		} else {
			signature = append(signature, '!')
		}
	}
	result, known := t.rendered[string(signature)]
	if !known {
		result.app, result.err = t.fill(picked, cluster, values)
		t.rendered[string(signature)] = result
		*t.filled++
	}
	return result.app, result.err
}

// pick returns the positions of the overrides that are for a cluster.
func (t *template) pick(cluster *Cluster, values Values) (picked []int) {
	for i, override := range t.overrides {
		if override.matchesWith(cluster, values) {
			picked = append(picked, i)
		}
	}
	return picked
}

// fill applies overrides, and then variables.
func (t *template) fill(overrides []int, cluster *Cluster, values Values) (*App, error) {
	fields, err := t.patch(overrides)
	if err != nil {
		return nil, err
	}
	app, err := fillIn(fields, cluster, values)
	if err != nil {
		return nil, err
	}
	return t.newApp(app)
}

// automation reads the sync policy alone. A variable in it that cannot be filled in counts as left out.
func (t *template) automation(cluster *Cluster, values Values) argocd.Automated {
	// Prepare has checked each override.
	fields, _ := t.patch(t.pick(cluster, values))
	all, _ := fields.(map[string]any)
	policy := runtime.DeepCopyJSON(map[string]any{"sync": all["sync"], "syncPolicy": all["syncPolicy"]})
	_ = (&filler{cluster: cluster, values: values}).fillTyped(policy)
	app, _ := decodeApp([]byte(argocd.JSON(policy)))
	return ptr.Deref(syncPolicy(app).Automated, argocd.Automated{})
}

// checkFields checks the app, and the app with each override.
func (t *template) checkFields() error {
	if _, err := t.patch(nil); err != nil {
		return err
	}
	for i := range t.overrides {
		if _, err := t.patch([]int{i}); err != nil {
			return fmt.Errorf("overrides[%d]: %w", i, err)
		}
	}
	return nil
}

// patch returns the app as parsed JSON, with some overrides applied in order. The result is shared.
func (t *template) patch(overrides []int) (fields any, err error) {
	key, text := fmt.Sprint(overrides), t.text
	if known := t.patched[key]; known != nil {
		return known, nil
	}
	for _, i := range overrides {
		if text, err = jsonpatch.MergePatch(text, t.app.Overrides[i].Patch.Raw); err != nil {
			return nil, fmt.Errorf("overrides[%d]: %w", i, err)
		}
	}
	if err := strictjson.UnmarshalCaseSensitivePreserveInts(text, &fields); err != nil {
		return nil, err
	}
	if t.installed != nil {
		if err := t.installed.check(fields); err != nil {
			return nil, err
		}
	}
	t.patched[key] = fields
	return fields, nil
}
