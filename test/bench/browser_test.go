//go:build browser

package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/test/browser"
	"github.com/argofleet/argofleet/test/rig"
)

// painted is kept with the first frame after which an expression is true.
const painted = `new Promise((done) => {
	const look = () => (%s) ? requestAnimationFrame(() => setTimeout(() => done(true))) : setTimeout(look, 10);
	look();
})`

func BenchmarkDashboard(b *testing.B) {
	const apps = 10
	f := greenFleet(b)
	page, size := browser.Start(b), fmt.Sprintf("%d clusters × %d apps", f.clusters, apps)
	until := func(began time.Time, condition string) float64 {
		browser.Eval[bool](page, fmt.Sprintf(painted, condition))
		return time.Since(began).Seconds()
	}
	allHealthy := fmt.Sprintf(`document.querySelectorAll(".cell.good").length === %d`, f.clusters*apps)

	began := time.Now()
	dashboard := browser.Serve(b, f.Management.KubeconfigPath, "-n", f.home.Name)
	page.Open(dashboard.Address)
	report(b, row{work: "The dashboard, from the command to the whole grid", size: size, figure: until(began, allHealthy), unit: "s"}, atMost(2))
	read := until(began, `!document.querySelector(".calls").textContent.includes("Reading Applications")`)
	report(b, row{work: "The dashboard has also read every Application", size: size, figure: read, unit: "s"})

	var loads, changes []float64
	for range 5 {
		began = time.Now()
		page.Open(dashboard.At("fleet"))
		loads = append(loads, until(began, allHealthy))
	}
	report(b, row{work: "The dashboard's page is loaded again", size: size, figure: median(loads), unit: "s"}, atMost(2))

	name := f.home.List(argocd.ApplicationKind, map[string]string{"argofleet.io/cluster": "c0"})[0].GetName()
	for i := range 10 {
		time.Sleep(2 * time.Second)
		began = time.Now()
		rig.Must(b, f.patchStatus(name, fields{"health": fields{"status": []string{"Degraded", "Healthy"}[i%2]}}))
		changes = append(changes, until(began, fmt.Sprintf(`!document.querySelector(".cell.bad") === %t`, i%2 == 1)))
	}
	report(b, row{work: "The dashboard follows a change of health", size: size, figure: median(changes), unit: "s"}, atMost(1))
}
