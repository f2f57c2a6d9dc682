package cluster

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"github.com/argofleet/argofleet/internal/argocd/claims"
	"github.com/argofleet/argofleet/internal/argocd/home"
	"github.com/argofleet/argofleet/internal/kube/index"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

func TestASecretOfAnySortWakesTheClustersThatAwaitItOnce(t *testing.T) {
	where := &home.Home{Claims: claims.New(nil, "argocd", clock.RealClock{})}
	where.Claims.Await(types.NamespacedName{Namespace: "fleet", Name: "second"}, "hidden")
	woken := func(secret string) string {
		gone := home.Event{Home: where, Kind: manifest.Secret, Before: manifest.Stub(manifest.Secret, "argocd", secret)}
		return fmt.Sprint(concerned(t.Context(), index.Finder{}, gone))
	}
	if got := woken("other") + woken("hidden") + woken("hidden"); got != "[][fleet/second][]" {
		t.Errorf("woken are %s", got)
	}
}
