package install_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/argofleet/argofleet/internal/install"
)

func TestAdoptionRefusesToLoseAnythingAndPinsTracking(t *testing.T) {
	const tracking = "application.resourceTrackingMethod"
	for _, test := range []struct {
		spec  string
		found install.Found
		want  string
	}{
		{"", install.Found{Version: "v3.0.0", ClusterWide: true}, "set scope: Cluster"},
		{"", install.Found{Version: "v3.0.0", HA: true}, "set ha.enabled"},
		{"", install.Found{Version: "v3.0.0", Shards: 3}, "its controller has 3 shards"},
		{"", install.Found{}, "does not tell its version"},
		{"", install.Found{Version: "v2.13.1"}, "&{label"},
		{"", install.Found{Version: "v3.0.0"}, "&{annotation"},
		{"", install.Found{Version: "v2.13.1", Settings: map[string]string{tracking: "annotation+label"}}, "&{annotation+label"},
		{"config: {" + tracking + ": label}", install.Found{}, "&{label"},
	} {
		if got := fmt.Sprint(install.Adopt(&input(t, latest, test.spec).Instance.Spec, test.found)); !strings.Contains(got, test.want) {
			t.Errorf("%+v gave %s, want %s", test.found, got, test.want)
		}
	}
}

func TestAnAdoptedArgoCDKeepsItsOwnSettingsOnEveryLaterPass(t *testing.T) {
	given := input(t, latest, "config: {exec.enabled: 'true'}")
	given.Existing.Adoption = &install.Adoption{TrackingMethod: "label"}
	given.Existing.Settings.Data = map[string]string{"resource.exclusions": "theirs", "exec.enabled": "false"}
	for range 2 {
		settings := install.Find[*corev1.ConfigMap](render(t, given).Objects, "argocd-cm")
		for key, want := range map[string]string{
			"resource.exclusions": "theirs", "application.resourceTrackingMethod": "label", "installationID": "", "exec.enabled": "true",
		} {
			if settings.Data[key] != want {
				t.Errorf("%s is %q, want %q", key, settings.Data[key], want)
			}
		}
		var err error
		given.Existing.Settings = *settings
		given.Existing.Adoption, err = install.ReadAdoption(settings)
		must(t, err)
	}
}

func TestACRDIsTakenOverOnlyIfNothingIsLost(t *testing.T) {
	older, newer := input(t, "v2.14.21", "").Release.CRDs[0], input(t, latest, "").Release.CRDs[0]
	oldLive, err := older.Object()
	must(t, err)
	newLive, err := newer.Object()
	must(t, err)
	must(t, newer.CheckReplaces(oldLive))
	if err := older.CheckReplaces(newLive); err == nil || !strings.Contains(err.Error(), "which this release lacks") {
		t.Errorf("going back gave %v", err)
	}
	oldLive.SetAnnotations(map[string]string{"meta.helm.sh/release-name": "argocd"})
	if err := newer.CheckReplaces(oldLive); err == nil || !strings.Contains(err.Error(), "meta.helm.sh/release-name") {
		t.Errorf("taking Helm's gave %v", err)
	}
}
