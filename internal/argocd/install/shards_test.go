package install_test

import (
	"strings"
	"testing"

	"github.com/argofleet/argofleet/internal/argocd/install"
)

func TestSettingsThatWouldSpoilShardingAreNamed(t *testing.T) {
	env := func(replicas, variable string) string {
		return "components: {controller: {replicas: " + replicas + ", env: [{name: ARGOCD_" + variable + "}]}}"
	}
	for spec, phrase := range map[string]string{
		"params: {controller.sharding.algorithm: round-robin}":                                                              "",
		"params: {controller.sharding.algorithm: roundrobin}":                                                               `no effect: Argo CD takes the sharding algorithm "roundrobin" for legacy`,
		env("2", "CONTROLLER_SHARDING_ALGORITHM, value: Round-Robin"):                                                       "no effect: Argo CD takes",
		env("2", "CONTROLLER_SHARD, value: '0'"):                                                                            "refused: ARGOCD_CONTROLLER_SHARD would make every replica",
		env("1", "CONTROLLER_SHARD, value: '0'"):                                                                            "",
		env("2", "CONTROLLER_SHARD, value: '-1'"):                                                                           "",
		env("2", "ENABLE_DYNAMIC_CLUSTER_DISTRIBUTION, value: 'true'"):                                                      "refused: with ARGOCD_ENABLE_DYNAMIC_CLUSTER_DISTRIBUTION",
		env("2", "ENABLE_DYNAMIC_CLUSTER_DISTRIBUTION, value: 'false'"):                                                     "",
		env("2", `CONTROLLER_SHARD, valueFrom: {fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}}`): "",
	} {
		got := ""
		if rendered, err := install.Render(input(t, latest, spec)); err != nil {
			got = "refused: " + err.Error()
		} else if len(rendered.NoEffect) > 0 {
			got = "no effect: " + strings.Join(rendered.NoEffect, "")
		}
		if !strings.HasPrefix(got, phrase) || (phrase == "") != (got == "") {
			t.Errorf("%s gave %q, want %q", spec, got, phrase)
		}
	}
}
