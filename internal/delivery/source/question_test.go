package source_test

import (
	"errors"
	"testing"

	"github.com/argofleet/argofleet/internal/delivery/source"
)

const (
	secret     = `{"apiVersion":"v1","kind":"Secret","data":{"password":"++++++++"}}`
	secretHook = `{"apiVersion":"v1","kind":"Secret","metadata":{"annotations":{"helm.sh/hook":"pre-install"}}}`
)

// renderings holds an app's manifests by revision.
var renderings = map[string][]string{
	"base":            {`{"kind":"A","x":1,"y":1}`},
	"readme":          {`{"y":1,"x":1,"kind":"A"}`},
	"bad":             {`{"kind":"A","x":2,"y":1}`},
	"bad and more":    {`{"kind":"A","x":2,"y":2}`},
	"revert and more": {`{"kind":"A","x":1,"y":2}`},
	"large":           {`{"kind":"A","x":9007199254740992}`},
	"larger":          {`{"kind":"A","x":9007199254740993}`},
	"secret":          {secret}, "secret again": {secret},
	"hook": {secretHook}, "hook again": {secretHook},
}

func render(revisions source.Revisions) ([]string, error) {
	if manifests, known := renderings[revisions[0]]; known {
		return manifests, nil
	}
	return nil, errors.New("no such revision")
}

func TestTwoRevisionsAreTheSameOnlyIfThatIsProven(t *testing.T) {
	for pair, want := range map[[2]string]source.Likeness{
		{"base", "readme"}:         source.Same,
		{"base", "bad"}:            source.Different,
		{"large", "larger"}:        source.Different,
		{"secret", "secret again"}: source.SameButForSecrets,
		{"hook", "hook again"}:     source.Different,
		{"base", "missing"}:        source.Unknown,
	} {
		answer := (&source.Renderings{Manifests: render}).Answer(&source.Question{Earlier: []source.Revisions{{pair[0]}}, After: pair[1:]})
		if answer.Likeness[0] != want || (answer.Failure != "") != (want == source.Unknown) {
			t.Errorf("%q: got %+v, want %d", pair, answer, want)
		}
	}
}

func TestARevertIsFoundFieldByField(t *testing.T) {
	for story, want := range map[[3]string]source.Verdict{
		{"base", "bad", "readme"}:            source.Yes,
		{"base", "bad", "revert and more"}:   source.Yes,
		{"base", "bad", "bad and more"}:      source.No,
		{"base", "bad", "missing"}:           source.Maybe,
		{"secret", "secret again", "secret"}: source.Hidden,
	} {
		question := &source.Question{Changes: []source.Change{{From: story[:1], To: story[1:2]}}, After: story[2:]}
		if got := (&source.Renderings{Manifests: render}).Answer(question).TakesBack[0]; got != want {
			t.Errorf("%q: got %d, want %d", story, got, want)
		}
	}
}
