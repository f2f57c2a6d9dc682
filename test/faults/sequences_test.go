package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argofleet/argofleet/test/rig"
)

// randomSpecs returns the three resources. Some are wrong, unless valid is true.
func (l *life) randomSpecs(dice *rand.Rand, valid bool) []string {
	pick := func(choices ...string) string { return choices[dice.IntN(len(choices))] }
	// Server-side apply turns a map that it has emptied into null, which a schema refuses. So it is left out instead.
	given := func(fields ...string) string {
		return strings.Join(slices.DeleteFunc(fields, func(field string) bool { return field == "" }), ", ")
	}
	wrong := func(field string) string {
		if valid || dice.IntN(4) > 0 {
			return "suspend: false"
		}
		return field
	}
	app := func(name, fields string) string {
		return fmt.Sprintf(`{name: %s, namespace: canary, source: {repoURL: %q, path: %s/%[1]s}, %[4]s}`, name, l.Git.URL("apps"), pick("v1", "v2"), fields)
	}
	return []string{
		rig.Instance(given(pick("scope: Cluster", "scope: Namespace"), pick("", "config: {a: b}", "config: {dex.config: 'connectors: []'}"),
			pick("accounts: []", "accounts: [{name: ci, token: {secretName: ci}}]"), pick("", "params: {server.insecure: 'true'}"),
			"components: {applicationSet: {enabled: false}, notifications: {enabled: "+pick("true", "false")+"}}", wrong("rbac: {policy: nonsense}"))),
		rig.Remote("canary", pick("", "env: dev"), given(pick("displayName: first", "displayName: second"), pick("", "vars: {a: b}"),
			pick("credential: {mode: LongLivedToken}", "credential: {mode: ExpiringToken}"), wrong("suspend: true"))),
		rig.Resource(rig.WorkloadKind.Kind, "name: platform", "instanceRef: {name: main}, clusters: {selector: {}}, deletionPolicy: Delete, "+
			wrong("dependsOn: [{name: missing}]")+", apps: ["+app("db", pick("", "syncPolicy: {syncOptions: [ServerSideApply=true]}"))+pick("", ", "+app("web", pick("", "dependsOn: [db]")))+"]"),
	}
}

// A change comes at any moment, so passes are overtaken half way.
func (w *world) testSequences(t *testing.T) {
	dice := random()
	for range 4 {
		l := newLife(t, w)
		last := l.randomSpecs(dice, true)
		t.Log(strings.Join(last, "\n"))
		l.begin(last)
		l.settleAt(last)
		fresh := w.snapshot(t).withoutHistory()
		l.deleteAll()
		l.awaitNothing()

		l.begin(l.randomSpecs(dice, true))
		for range 12 {
			l.home.Apply(l.randomSpecs(dice, false)[dice.IntN(len(last))])
			time.Sleep(time.Duration(dice.IntN(1500)) * time.Millisecond)
		}
		l.settleAt(last)
		awaitSame(t, fresh, func() snapshot { return w.snapshot(t).withoutHistory() })
		l.deleteAll()
		l.awaitNothing()
	}
}

func (l *life) begin(specs []string) {
	l.connect()
	l.home.Apply(specs...)
	l.home.AwaitInstalled()
	l.startArgoCD()
}

func (l *life) settleAt(specs []string) {
	l.home.Apply(specs...)
	l.awaitInstance()
	l.home.AwaitReady(rig.ClusterKind, "canary")
	l.awaitRevocation(l.clusterSecret("canary").Name)
	l.home.AwaitReady(rig.WorkloadKind, "platform")
	l.home.AwaitPause(time.Second)
}
