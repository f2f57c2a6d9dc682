package patch

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/test/clitest"
)

const twoApps = "clusters: {selector: {}, fromNamespaces: [argocd, eks, gke]}, apps: [{name: db}, {name: web}]"

// team is people who share a cluster.
type team struct {
	*clitest.Shell
	t    *testing.T
	user string
}

func newTeam(t *testing.T, more ...string) *team {
	t.Helper()
	people := &team{t: t, Shell: clitest.New(t,
		clitest.Resource("WorkloadApp", "name: shop", twoApps, ""),
		clitest.Resource("WorkloadRollout", "name: shop-4, labels: {argofleet.io/workload: shop}",
			"number: 4, clusters: [{name: prod}, {name: eks/prod}, {name: eks/eu}, {name: eks/us}, {name: gke/us}]",
			"revision: 4be1c2a, stages: [{name: (rest), phase: Passed}]"),
	)}
	people.Put(more...)
	people.Intercept(interceptor.Funcs{Create: func(ctx context.Context, c client.WithWatch, object client.Object, _ ...client.CreateOption) error {
		if review, asks := object.(*authenticationv1.SelfSubjectReview); asks {
			review.Status.UserInfo.Username = people.user
			return nil
		}
		return c.Create(ctx, object)
	}})
	return people
}

func (p *team) as(user string, command command, arguments string) clitest.Outcome {
	p.user = user
	return p.Run(command, arguments)
}

// expect compares a WorkloadApp's holds, without their times.
func (p *team) expect(name, want string) {
	p.t.Helper()
	var workload v1alpha1.WorkloadApp
	if err := p.Cluster.Get(p.t.Context(), client.ObjectKey{Namespace: clitest.Namespace, Name: name}, &workload); err != nil {
		p.t.Fatal(err)
	}
	holds, got := v1alpha1.HoldsOf(&workload), ""
	for i := range holds {
		holds[i].At = time.Time{}
	}
	if len(holds) > 0 {
		got = strings.ReplaceAll(holds.Annotation(), `"`, "")
	}
	if got != want {
		p.t.Errorf("%s has the holds %s, want %s", name, got, want)
	}
}

func TestAHoldTakesAnAppAClusterOrBothAndReleaseTakesTheSame(t *testing.T) {
	for arguments, want := range map[string]string{
		"shop --reason=why":                     "[{by:ada,reason:why}]",
		"wapp/shop":                             "[{by:ada}]",
		"shop/web":                              "[{app:web,by:ada}]",
		"workloadapp.argofleet.io/shop/web":     "[{app:web,by:ada}]",
		"shop --on prod":                        "[{cluster:prod,by:ada}]",
		"shop --on argocd/prod":                 "[{cluster:prod,by:ada}]",
		"shop --on eks/prod":                    "[{cluster:eks/prod,by:ada}]",
		"wapp/shop/db --on eu --reason=a\"<\\b": `[{app:db,cluster:eks/eu,by:ada,reason:a\<\\b}]`,
		"--all":                                 "[{freeze:true,by:ada}]",
	} {
		people := newTeam(t)
		people.as("ada", Hold, arguments+" --dry-run").Ends(0, "will turn auto-sync off", "Nothing was changed")
		people.expect("shop", "")
		people.as("ada", Hold, arguments).Ends(0, "Requested")
		people.as("ada", Hold, arguments).Ends(0, "held already", "Nothing was changed")
		people.as("bob", Release, arguments+" --dry-run").Ends(0, "held", "by ada (unverified) since 2", "rollout 4 (4be1c2a)")
		people.expect("shop", want)
		people.as("bob", Release, arguments).Ends(0, "undo hand edits")
		people.expect("shop", "")
	}
}

func TestAHoldThatWouldMissIsRefused(t *testing.T) {
	people := newTeam(t)
	for arguments, want := range map[string]string{
		"shop/wbe":           `no app "wbe"; it has db, web`,
		"shop --on prdo":     `no cluster "prdo"; it has eks/eu, `,
		"shop --on gke/eu":   `no cluster "gke/eu"`,
		"shop --on us":       "write eks/us or gke/us",
		"shop --on=":         "--on is empty",
		"shop/":              "names nothing",
		"/web":               "names nothing",
		"shop/web/prod":      "names nothing",
		"amc/prod --on prod": "only a WorkloadApp takes",
		"--all shop":         "takes no argument",
		"--all --on prod":    "write amc/NAME",
		"":                   "takes one argument",
		"shop --reason=" + strings.Repeat("é", 513): "has 513 characters",
	} {
		people.as("ada", Hold, arguments).Ends(2, want)
	}
	people.expect("shop", "")
}

func TestAFirstWordThatIsATypeMeansThatType(t *testing.T) {
	people := newTeam(t, clitest.Resource("WorkloadApp", "name: app", twoApps, ""),
		clitest.Resource("ManagedCluster", "name: prod", "", ""), clitest.Resource("ManagedCluster", "name: shop", "", ""))
	people.as("ada", Hold, "app/web").Ends(2, "has no Application web")
	people.as("ada", Hold, "wapp/app/web").Ends(0)
	people.as("ada", Hold, "app").Ends(0)
	people.expect("app", "[{app:web,by:ada},{by:ada}]")

	people.as("ada", Hold, "prod").Ends(0, "ManagedCluster prod: ").Hides("note:")
	people.as("ada", Release, "prod").Ends(0, "ManagedCluster prod: ", "by ada")
	people.as("ada", Hold, "shop").Ends(0, "WorkloadApp shop: ", "for ManagedCluster shop, write amc/shop")
}

func TestNobodysHoldEndsWithAnothers(t *testing.T) {
	people := newTeam(t, clitest.Resource("WorkloadApp", "name: old, annotations: {argofleet.io/hold: '[INC-1] by hand'}", "suspend: true", ""))
	people.as("ada", Hold, "shop --reason=mine").Ends(0)
	people.as("ada", Hold, "--all").Ends(0, "WorkloadApp old: it is suspended", "Its other holds")
	people.as("bob", Hold, "shop").Ends(0)
	people.as("bob", Hold, "shop/web").Ends(0)
	people.as("ada", Release, "--all").Ends(0, "another hold remains", "Still held", `"mine"`, "INC-1").Hides("comes back")
	people.expect("old", "[{reason:[INC-1] by hand}]")
	people.expect("shop", "[{by:ada,reason:mine},{by:bob},{app:web,by:bob}]")

	people.as("cy", Hold, "--all").Ends(0)
	people.as("bob", Hold, "shop --on eks/prod").Ends(0)
	people.as("bob", Release, "shop --on prod").Ends(0, "no hold on just its Applications on cluster prod")
	people.as("bob", Release, "shop --on eks/prod").Ends(0, "This ends")
	people.as("bob", Release, "shop/db").Ends(0, "no hold on just app db", "Nothing was changed")
	for _, want := range []string{
		"[{by:ada,reason:mine},{app:web,by:bob},{freeze:true,by:cy}]", "[{app:web,by:bob},{freeze:true,by:cy}]",
		"[{app:web,by:bob}]", "[{app:web,by:bob}]",
	} {
		people.as("bob", Release, "shop").Ends(0, "Still held")
		people.expect("shop", want)
	}
}

func TestTwoPeopleWhoHoldAtOnceLoseNoHold(t *testing.T) {
	people, raced := newTeam(t), false
	people.Intercept(interceptor.Funcs{Patch: func(ctx context.Context, c client.WithWatch, object client.Object, patch client.Patch, _ ...client.PatchOption) error {
		if !raced {
			raced = true
			people.as("bob", Hold, "shop/db").Ends(0)
		}
		return c.Patch(ctx, object, patch)
	}})
	people.as("ada", Hold, "shop/web").Ends(0)
	people.expect("shop", "[{app:db,by:bob},{app:web,by:ada}]")
}

func TestAHoldNeedsNoRightButToItsWorkloadApp(t *testing.T) {
	people := newTeam(t, clitest.Resource("WorkloadApp", "name: one", "clusters: {names: [eu], fromNamespaces: [eks]}", ""))
	people.Intercept(interceptor.Funcs{List: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error {
		return apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no"))
	}})
	people.as("ada", Hold, "one --on us").Ends(2, `no cluster "us"`)
	people.as("ada", Hold, "one --on eu").Ends(0, "check in status that it has a cluster eks/eu")
	people.expect("one", "[{cluster:eks/eu,by:ada}]")
	people.as("ada", Release, "one --on eu").Ends(0, "cannot be told")
	people.expect("one", "")
}

func TestAnAnnotationThatCannotBeReadGoesOnlyByAReleaseOfEverything(t *testing.T) {
	people := newTeam(t, clitest.Resource("WorkloadApp", `name: bad, annotations: {argofleet.io/hold: '[{"apps": "web"}]'}`, twoApps, ""))
	people.as("ada", Hold, "bad/db").Ends(0, "holds everything", "Nothing was changed")
	for _, scoped := range []string{"bad/web", "bad --on prod"} {
		people.as("ada", Release, scoped).Ends(2, `unknown field "[0].apps"`, "kubectl edit", "no app and no --on")
	}
	people.as("ada", Release, "--all").Ends(0, "Still held", "Nothing was changed")
	people.as("ada", Release, "bad").Ends(0, "removes the annotation", `[{"apps": "web"}]`, "Requested")
	people.expect("bad", "")
}

// Whoever misspelt it must not believe that the hold has ended.
func TestAClusterThatTheWorkloadAppLacksIsRefusedByBoth(t *testing.T) {
	people := newTeam(t)
	people.as("ada", Hold, "shop").Ends(0)
	for _, command := range []command{Hold, Release} {
		people.as("ada", command, "shop --on prdo").Ends(2, `no cluster "prdo"`)
	}
	people.expect("shop", "[{by:ada}]")
}
