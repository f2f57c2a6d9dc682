package e2e

import (
	"strings"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

func aHoldOnOneAppOrClusterLeavesTheRestAlone(d *delivery) {
	push := func(version string) string {
		return d.commit(map[string]string{"db/a.yaml": settings("db", "version", version), "web/a.yaml": settings("web", "version", version)})
	}
	versions := func() string {
		canary, prod := d.on("canary"), d.on("prod")
		return strings.Join([]string{
			canary.Setting("db", "version"), canary.Setting("web", "version"), prod.Setting("db", "version"), prod.Setting("web", "version"),
		}, " ")
	}
	says := func(command string, phrases ...string) {
		d.Helper()
		printed := d.mustRun(strings.Fields(strings.ReplaceAll(command, "NAME", d.name))...)
		for _, phrase := range phrases {
			if !strings.Contains(printed, strings.ReplaceAll(phrase, "NAME", d.name)) {
				d.Errorf("%s does not say %q", command, phrase)
			}
		}
	}
	first := push("1")
	d.apply("canary, prod", "rollout: {pinRevisions: true}", d.app("db", "db"), d.app("web", "web"))
	d.awaitReady()

	says("hold NAME/web --on prod --reason payments", "app web on cluster prod")
	says("hold NAME --on canary")
	d.await(v1alpha1.ReasonHeld, "4 of 4 Applications healthy, 3 held")
	for _, held := range [][2]string{{"web", "prod"}, {"web", "canary"}, {"db", "canary"}} {
		d.home.AwaitField(argocd.ApplicationKind, d.application(held[0], held[1]).Name, "null", "spec", "syncPolicy", "automated")
	}
	says("status NAME", "Hold web on prod", "Hold on canary", "(unverified)", `"payments"`, "✔ Healthy")
	d.on("prod").Patch(manifest.ConfigMap, "web", "data: {version: by-hand}")
	second := push("2")
	rig.Becomes(d, "the versions under both holds", "1 1 2 by-hand", versions)
	d.await(v1alpha1.ReasonHeld, "3 of 4 Applications healthy, 2 held")
	says("status NAME", "App web on prod")
	says("status NAME -o wide", first[:7], second[:7], d.application("web", "prod").Name)
	says("status NAME -o json", second)
	says("status prod", "App NAME/db", "App NAME/web")
	says("drain prod --dry-run", "NAME/db at "+second[:7], "NAME/web at "+first[:7], "while it is held")

	says("release NAME --on canary", "NAME/web on canary: "+second[:7]+", of rollout 2; it runs "+first[:7], "Still held")
	rig.Becomes(d, "the versions under one hold", "2 2 2 by-hand", versions)
	says("release NAME/web --on prod", "NAME/web on prod: "+second[:7])
	d.awaitReady()
	rig.Equal(d, "the versions", versions(), "2 2 2 2")
}
