package faults

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

const (
	remoteHomeName = "abroad"
	// homeSecret holds the operator's token for a remote home.
	homeSecret = "main-home"
	// largeApps are enough to need a record in parts.
	largeApps = 12
)

// remoteHome installs Argo CD on the target, and moves it to the second cluster. Its programs are not started.
func remoteHome(l *life) []step {
	first, second := l.Target.In(l, remoteHomeName), l.Management.In(l, remoteHomeName)
	its := map[string]string{v1alpha1.LabelHomeNamespace: homeName}
	return []step{
		{"install", func() {
			l.Target.In(l, "").Apply(rig.ApplicationSetStub)
			l.connectTo("home", l.Target, l.target.Server)
			l.home.Apply(rig.Instance(fewComponents, "accounts: [{name: ci, token: {secretName: ci}}]", "home: {namespace: "+remoteHomeName+", connection: {secretRef: {name: home-connection}}}"))
		}, func() { l.awaitInstance(); l.awaitAccounts(its, 1, 0) }},
		{"register", func() { l.connect(); l.home.Apply(rig.Remote("prod", "")) }, func() { l.home.AwaitReady(rig.ClusterKind, "prod") }},
		{"record in parts", l.applyLargeWorkload, func() { l.awaitLargeWorkload(first) }},
		{"rotate", func() { l.annotate(rig.InstanceKind, "main", v1alpha1.AnnotationRotate, "now") }, func() { l.awaitRotation(homeSecret); l.awaitInstance() }},
		{"name another home", func() { l.connectTo("home", l.Management, l.second.Server) }, func() {
			l.home.AwaitNotReady(rig.InstanceKind, "main", v1alpha1.ReasonReplacementPending)
			l.awaitAccounts(its, 1, 0)
		}},
		{"move", func() { l.consent(rig.InstanceKind, "main") }, func() {
			l.awaitAccounts(its, 0, 1)
			l.awaitFormerForgotten(homeSecret)
			l.awaitInstance()
			l.awaitLargeWorkload(second)
			l.home.AwaitReady(rig.ClusterKind, "prod")
			rig.Equal(l, "the Applications left in the first home", len(first.List(argocd.ApplicationKind, nil)), largeApps)
		}},
		{"delete", func() { l.removeByHand(first); l.deleteAll() }, func() { l.home.AwaitGone(rig.InstanceKind, "main") }},
	}
}

func (l *life) applyLargeWorkload() {
	// Random text does not compress.
	text, apps := rand.NewChaCha8([32]byte{}), []string(nil)
	for i := range largeApps {
		value := make([]byte, 45<<10)
		_, _ = text.Read(value)
		apps = append(apps, fmt.Sprintf("name: app%d, timeout: 24h, source: {repoURL: %q, helm: {values: 'a: x%s'}}", i, l.Git.URL("apps"), base64.RawURLEncoding.EncodeToString(value)))
	}
	l.home.Apply(rig.Workload("selector: {}", apps...))
}

func (l *life) awaitLargeWorkload(in *rig.Namespace) {
	rig.Becomes(l, "the number of Applications", largeApps, func() int { return len(in.List(argocd.ApplicationKind, nil)) })
	l.awaitRecords("1 Progressing")
	rig.Equal(l, "the record's parts", len(l.record(1).Spec.Parts), 2)
}

// removeByHand deletes the Argo CD that a move has left.
func (l *life) removeByHand(left *rig.Namespace) {
	for _, kind := range slices.DeleteFunc(append(home.OwnedKinds(), argocd.ApplicationKind), manifest.ClusterScoped) {
		for _, object := range left.List(kind, nil) {
			if ours(&object) {
				left.Delete(kind, object.GetName())
			}
		}
	}
}
