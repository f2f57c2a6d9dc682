//go:build browser

package e2e

import (
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/test/browser"
	"github.com/argofleet/argofleet/test/lab"
	"github.com/argofleet/argofleet/test/rig"
)

// markup would show, or run, if the page took it for HTML.
const markup = `<img src=x onerror=console.error(1)><b id=injected>`

func TestDashboard(t *testing.T) {
	t.Parallel()
	fleet := startMonitoredFleet(t)
	for name, story := range map[string]func(*gated){
		"shop":    aBadReleaseIsFoundAndUndoneFromTheDashboardAlone,
		"billing": aReleaseIsFollowedThroughItsGatesByThoseWhoMay,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fleet.run(t, name, story)
		})
	}
}

func (g *gated) dashboard(args ...string) *browser.Dashboard {
	g.Helper()
	return browser.Serve(g, g.Management.KubeconfigPath, append([]string{"-n", g.home.Name, "--allow-loopback"}, args...)...)
}

// fleetView is the grid of this WorkloadApp alone.
func (g *gated) fleetView() string {
	return "fleet?workload=" + url.QueryEscape(g.home.Name+"/"+g.name)
}

func (g *gated) rolloutsView() string { return "rollouts/" + g.home.Name + "/" + g.name }

// open signs in, and goes to a view.
func open(page *browser.Page, dashboard *browser.Dashboard, view string) {
	page.Open(dashboard.Address)
	page.See("Live")
	page.Open(dashboard.At(view))
}

// act takes an action through its dialog, which must tell of these effects first.
func act(page *browser.Page, button, reason string, effects ...string) {
	page.Click(button)
	page.See(append(effects, "!Working")...)
	page.Type(reason + kb.Enter)
	page.Click("Close")
}

func aBadReleaseIsFoundAndUndoneFromTheDashboardAlone(g *gated) {
	good := g.begin("", g.chart("web", ""))[:7]
	relay, err := g.Management.StartRelay(g.Context())
	rig.Must(g, err)
	page, dashboard := browser.Start(g), g.dashboard("--server", relay.Server)
	page.Open(dashboard.At("fleet"))
	page.See("needs the dashboard's token", "!canary")
	open(page, dashboard, g.fleetView())
	page.See("web on canary, "+good+", healthy", "web on prod, "+good+", healthy")

	// What happens while the hub is lost shows once it is back.
	relay.Cut()
	page.See("The connection to the hub was lost", "Not live", "web on canary, "+good)
	page.Look("lost")
	bad, err := g.Git.CommitWithMessage(g.Context(), g.repository, markup+"\n\nMore.", g.chartFiles("web", "bad"))
	rig.Must(g, err)
	g.webhook()
	relay.Mend()
	page.See("!was lost", "web on canary, "+bad[:7]+", failed", "web on prod, "+good+", healthy, behind", "Rollout 2 is halted")
	page.Look("fleet")

	filtersNarrowTheGrid(page, dashboard.At(g.fleetView()))
	keysReachACell(g, page)
	page.See("smoke-test", markup)
	page.Look("target")
	application := g.home.List(argocd.ApplicationKind, map[string]string{v1alpha1.LabelWorkload: g.name, v1alpha1.LabelCluster: "canary"})
	rig.Equal(g, "the link into Argo CD", browser.Eval[string](page, `document.querySelector("dialog a[target]").href`),
		"https://argocd-server."+g.home.Name+".svc/applications/"+g.home.Name+"/"+application[0].GetName())

	page.Click("Rollout 2")
	page.See("History", "Halted", markup)
	page.Look("halted")
	page.Click("Undo…")
	page.See("will be withdrawn")
	page.Look("question")
	page.Type(kb.Escape)
	page.See("History")
	rig.Equal(g, "the rollout after a cancelled undo", g.status().Rollout.Phase, v1alpha1.RolloutHalted)
	act(page, "Undo…", "--yes "+markup, "Stage canary returns to rollout 1 ("+good+")", "Stage prod is not affected")
	g.ran("1 bad 1", "1")
	page.See("Undone by "+lab.AdminUser, "--yes "+markup)
	rig.Equal(g, "the elements made of text", browser.Eval[int](page, `document.querySelectorAll("#injected, main img").length`), 0)

	act(page, "Retry…", "", "will be tried again")
	g.ran("1 bad 1 bad", "1")
	aClusterListsWhatItRuns(page, good)
	dashboard.Stop()
	page.See("The dashboard has stopped", good)
}

func aClusterListsWhatItRuns(page *browser.Page, revision string) {
	page.Click("Clusters")
	page.See(lab.ArgoCDVersion(), "ring=canary", " old")
	page.Look("clusters")
	page.Click("prod")
	page.See("What runs here", revision)
	page.Look("cluster")
}

func filtersNarrowTheGrid(page *browser.Page, unfiltered string) {
	page.Click("Only problems")
	page.See("web on canary", "!web on prod")
	page.Open(browser.Eval[string](page, "location.href"))
	page.See("web on canary", "!web on prod")
	for _, filter := range [][]string{
		{"Search", "PROD web", "web on prod", "!web on canary"},
		{"Search", "nonesuch", "Nothing matches"},
		{"Cluster labels", "ring != prod, !gpu", "web on canary", "!web on prod"},
		{"Cluster labels", "ring in (prod)", "The labels are ignored", "web on canary"},
	} {
		page.Open(unfiltered)
		page.Click(filter[0])
		page.Type(filter[1])
		page.See(filter[2:]...)
	}
	page.Open(unfiltered)
}

// keysReachACell leaves the canary's open.
func keysReachACell(g *gated, page *browser.Page) {
	page.Click("Search")
	for _, step := range [][2]string{
		{kb.Tab + kb.Tab + kb.Tab + kb.Tab, "web on canary"}, {kb.ArrowDown, "web on prod"}, {kb.ArrowLeft, "prod"},
		{kb.ArrowUp + kb.End, "web on canary"}, {kb.Enter, "Close"}, {kb.Escape, "web on canary"},
	} {
		page.Type(step[0])
		focused, _, _ := strings.Cut(page.Focused(), ",")
		rig.Equal(g, "what has the focus", focused, step[1])
	}
	page.Type(kb.Tab, chromedp.ModifierShift)
	rig.Equal(g, "what comes before the grid", page.Focused(), "problems")
	page.Type(kb.Tab + kb.Enter)
}

func aReleaseIsFollowedThroughItsGatesByThoseWhoMay(g *gated) {
	old := g.begin("", g.chart("web", ""))[:7]
	g.gate("soak: 1h, "+checks(g.errorCheck()), "approval: true")
	g.awaitReady()
	page, admin := browser.Start(g), g.dashboard()
	open(page, admin, g.rolloutsView())
	g.push("2")
	page.See("Rollout 2", "Soak 59m", "errors, oldest first: 0.002, 0.002", "Median of 1 unchanged cluster", "max 0.01")
	page.Click("Show what it would change")
	page.See("ConfigMap", `version: "2"`)
	page.Look("soaking")

	act(page, "Skip its gates…", "seen enough", "will skip all that stage canary waits for")
	g.await(v1alpha1.ReasonWaitingForApproval)
	page.Click("Rollouts")
	page.See("canary passed", "prod waiting")
	page.Look("rollouts")
	page.Open(admin.At(g.fleetView()))
	page.Click("web on prod")
	act(page, "Hold…", "month's end", "auto-sync off")
	page.See("Held by "+lab.AdminUser, "month's end", "Release…")

	open(page, g.dashboard("--as", "stranger"), "fleet")
	page.See("You may not list WorkloadApps in namespace "+g.home.Name, "Ask an administrator")
	page.Look("forbidden")
	open(page, g.dashboard("-n", "default"), "fleet")
	page.See("There is no WorkloadApp in namespace default")

	_, viewer := g.home.As("argofleet-view")
	open(page, g.dashboard("--as", viewer), g.fleetView())
	page.See("You may not list Applications", "web on prod, "+old+", healthy, held, behind")
	page.Click(g.name)
	page.See("You may only look", "!Approve…", "!Undo…", "!Hold…", "!Release…")

	_, approver := g.home.As("argofleet-approver")
	open(page, g.dashboard("--as", approver), g.rolloutsView())
	page.See("Approve…", "!Undo…", "!Promote…", "!Hold…")
	act(page, "Approve…", "CHG-1042", "will be approved for stage prod")
	page.See("Approved for prod by "+approver, "CHG-1042")
	g.ran("1 2", "1")

	page.Open(admin.At(g.rolloutsView()))
	act(page, "Release…", "", "auto-sync on")
	g.ran("1 2", "1 2")
	g.awaitRollout(2, v1alpha1.RolloutComplete)
	act(page, "Go back to it…", "", "Stage prod returns to rollout 1")
	g.ran("1 2 1", "1 2 1")
}
