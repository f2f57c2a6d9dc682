package contract

import (
	"testing"

	argov1 "github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v2/util/argo"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var clusterRole = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole"}

func validProject(t *testing.T, w written, name string) argov1.AppProject {
	t.Helper()
	project, found := w.projects[name]
	if !found || project.Namespace != home {
		t.Fatalf("there is no project %s in namespace %s", name, home)
	}
	// Validating fills in defaults.
	if err := project.DeepCopy().ValidateProject(); err != nil {
		t.Fatalf("project %s: %v", name, err)
	}
	return project
}

func permitsSource(project argov1.AppProject, url string) bool {
	return project.IsSourcePermitted(argov1.ApplicationSource{RepoURL: url})
}

func permitsDestination(t *testing.T, project argov1.AppProject, server, namespace string) bool {
	t.Helper()
	return must(project.IsDestinationPermitted(argov1.ApplicationDestination{Server: server, Namespace: namespace}, nil))(t)
}

var fleetServers = map[string]string{
	"prod": prodServer, "ipv6": "https://[fd00::1]:6443", "proxied": "https://rancher.example.com/k8s/clusters/c-1",
}

func fleet(t *testing.T) written {
	t.Helper()
	w := write(t, "workload", object{"servers": fleetServers, "apps": parse[[]object](t, `
- {name: https, source: {repoURL: "https://git.example.com/Acme/apps.git", path: .}}
- {name: again, source: {repoURL: "https://git.example.com/Acme/apps.git", path: again}}
- {name: scp, source: {repoURL: "git@git.example.com:acme/private.git", path: .}}
- {name: ssh, source: {repoURL: "ssh://git@git.example.com:2222/acme/ported.git", path: .}}
- {name: registry, source: {repoURL: "registry.example.com:5000/charts", chart: web, targetRevision: 1.0.0}}
- {name: ipv6, source: {repoURL: "https://[fd00::2]/apps.git", path: .}}
- name: several
  sources:
  - {repoURL: "https://charts.example.com/", chart: web, targetRevision: 1.0.0, helm: {valueFiles: [$values/web.yaml]}}
  - {repoURL: "https://git.example.com/acme/values", ref: values}
`)})
	if len(w.applications) != 7*len(fleetServers) {
		t.Fatalf("got %d Applications, want 6 for each cluster", len(w.applications))
	}
	return w
}

func TestGeneratedProjectPermitsItsApplications(t *testing.T) {
	var secrets []runtime.Object
	for name, server := range fleetServers {
		secrets = append(secrets, clusterSecret(t, object{"name": name, "server": server}))
	}
	a, w := install(t, instance(t, ""), secrets...), fleet(t)
	for _, application := range w.applications {
		project := validProject(t, w, application.Spec.Project)
		for _, condition := range must(argo.ValidatePermissions(t.Context(), &application.Spec, &project, a.db))(t) {
			t.Errorf("%s: %s", application.Name, condition.Message)
		}
		same(t, "may make a ClusterRole", project.IsGroupKindPermitted(clusterRole, false), true)
		same(t, "may write to kube-system", permitsDestination(t, project, application.Spec.Destination.Server, "kube-system"), true)
	}
}

func TestGeneratedProjectPermitsNothingElse(t *testing.T) {
	w := fleet(t)
	project := validProject(t, w, w.applications[0].Spec.Project)
	for _, url := range []string{
		"https://git.example.com/acme/other.git", "https://git.example.com/acme/apps-two.git", "https://git.example.com/acme/apps/deeper",
		"https://git.example.org/acme/apps.git", "git@git.example.com:acme/other.git", "registry.example.com:5000/other",
		"https://charts.example.com/other", "https://f/apps.git",
	} {
		same(t, "permits "+url, permitsSource(project, url), false)
	}
	for _, server := range []string{
		argov1.KubernetesInternalAPIServerAddr, "https://prod.example.com", "https://f:6443", "https://[fd00::2]:6443",
		"https://rancher.example.com/k8s/clusters/c-12",
	} {
		same(t, "permits "+server, permitsDestination(t, project, server, "web"), false)
	}
}

func TestDeclaredProjects(t *testing.T) {
	const spec = `{
  description: Cars, sourceRepos: ["https://git.example.com/car/*"], destinations: [{server: "*", namespace: "car-*"}],
  clusterResourceWhitelist: [{group: "", kind: Namespace}], orphanedResources: {warn: false},
  roles: [{name: ci, groups: [drivers], policies: ["p, proj:car:ci, applications, sync, car/*, allow"]}],
  syncWindows: [{kind: deny, schedule: "0 22 * * *", duration: 1h, applications: ["*"]}]}`
	w := write(t, "instance", instance(t, "projects: [{name: default}, {name: car, spec: "+spec+"}]"))

	car := validProject(t, w, "car")
	same(t, "spec", car.Spec, parse[argov1.AppProjectSpec](t, spec))
	same(t, "car permits its repository", permitsSource(car, "https://git.example.com/car/web.git"), true)
	same(t, "car permits its namespace", permitsDestination(t, car, prodServer, "car-web"), true)
	same(t, "car permits kube-system", permitsDestination(t, car, prodServer, "kube-system"), false)

	closed := validProject(t, w, "default")
	same(t, "a project without a spec permits a repository", permitsSource(closed, "https://git.example.com/car/web.git"), false)
	same(t, "a project without a spec permits a cluster", permitsDestination(t, closed, prodServer, "web"), false)
	same(t, "a project without a spec permits a ClusterRole", closed.IsGroupKindPermitted(clusterRole, false), false)
}
