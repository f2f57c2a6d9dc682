package faults

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/argofleet/argofleet/test/rig"
)

// aliasBomb passes the parsers' own count of aliases, and is gigabytes when written out.
func aliasBomb(size int) string {
	return fmt.Sprintf("a: &a %s\nb: &b [%s]\nc: [%s]\n", strings.Repeat("x", size), strings.Repeat("*a,", 90), strings.Repeat("*b,", 2000))
}

func helmApp(helm string) string {
	return "name: web, source: {repoURL: 'https://git.example.com/apps.git', path: web, helm: {" + helm + "}}"
}

func many(count int, each func(i int) string) (all []string) {
	for i := range count {
		all = append(all, each(i))
	}
	return all
}

// The plugin's render runs the operator's own packages, and can be given a memory cap of its own.
func TestWhatIsPastALimitIsRefusedWithin512MiB(t *testing.T) {
	plugin, err := rig.Program("kubectl-argofleet")
	rig.Must(t, err)
	clusters := func(count int) string {
		return strings.Join(many(count, func(i int) string {
			return rig.Remote(fmt.Sprint("c", i), "", "vars: {a: "+strings.Repeat("x", 2000)+"}")
		}), "\n---\n") + "\n---\n"
	}
	apps := func(count int) []string {
		return many(count, func(i int) string { return strings.Replace(helmApp(""), "web", fmt.Sprint("app", i), 1) })
	}
	workload := func(helm string) string { return clusters(1) + rig.Workload("selector: {}", helmApp(helm)) }
	const swells = "more than 1 MiB"
	for name, test := range map[string]struct{ file, want string }{
		"201 apps":                {rig.Workload("selector: {}", apps(201)...), "at most 200 items"},
		"10,200 Applications":     {clusters(51) + rig.Workload("selector: {}", apps(200)...), "the limit is 10000"},
		"large values":            {workload("valuesObject: {a: " + strings.Repeat("x", 65<<10) + "}"), "the limit is 65536"},
		"deep values":             {workload("valuesObject: " + strings.Repeat("{a: ", 4000) + "b" + strings.Repeat("}", 4000)), swells},
		"many variables":          {workload("valuesObject: {a: '" + strings.Repeat("${cluster.vars.a}", 60_000) + "'}"), "more than 256 KiB"},
		"a deep list":             {workload("valuesObject: " + strings.Repeat("{a: ", 400) + "[" + strings.Repeat("1,", 20_000) + "]" + strings.Repeat("}", 400)), swells},
		"aliases in values":       {workload(fmt.Sprintf("values: %q", aliasBomb(20_000)+"d: ${cluster.name}")), swells},
		"aliases in a patch":      {rig.Instance(fmt.Sprintf("patches: [{target: {kind: Service}, patch: %q}]", aliasBomb(20_000))), swells},
		"aliases in a kubeconfig": {clusters(1) + rig.Connection("c0", "apiVersion: v1\nkind: Config\nclusters: []\n"+aliasBomb(200_000)), swells},
		"aliases in the file":     {aliasBomb(200_000), swells},
	} {
		// The limit on processor time only ends a run that has failed.
		command := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -d 524288 && ulimit -t 60 && exec "$0" render --namespace=argocd --filename=-`, plugin)
		if !strings.Contains(test.file, rig.InstanceKind.Kind) {
			test.file += "\n---\n" + rig.Instance()
		}
		command.Stdin, command.Env = strings.NewReader(test.file), []string{"HOME=" + t.TempDir()}
		var problems strings.Builder
		command.Stderr = &problems
		if err := command.Run(); err == nil || !strings.Contains(problems.String(), test.want) || strings.Contains(problems.String(), "goroutine ") {
			t.Errorf("%s: %v, want %q in:\n%.1000s", name, err, test.want, problems.String())
		}
	}
}
