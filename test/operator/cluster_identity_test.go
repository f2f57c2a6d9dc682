package operator

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

func TestClusterSecretsAndAccounts(t *testing.T) {
	t.Parallel()
	inTurnFromScratch(t, hosting(t),
		nameShardAndVarsReachTheSecretAndLeaveIt,
		aHandMadeClusterSecretIsAdoptedInPlace,
		anAdoptedSecretLosesItsShardAndNamespacesWithTheSpec,
		anOrphanedClusterStaysRegisteredAndCanBeTakenBack,
		anAccountThatAnotherArgoCDHasComeToUseIsLeft,
		aLimitedAccountLeavesNoTokenWorkingInSilence,
	)
}

func nameShardAndVarsReachTheSecretAndLeaveIt(t *testing.T, home *rig.Namespace) {
	register(t, home, "other", "")
	register(t, home, "prod", "", "displayName: 'Prod: EU'", "shard: 1", "vars: {region: 'yes: # text'}")
	name := clusterStatus(home, "prod").SecretName
	seen := func() string {
		return home.Secret(name, "name") + "|" + home.Secret(name, "shard") + "|" + rig.Find[corev1.Secret](home, name).Annotations["region"]
	}
	rig.Equal(t, "the Secret", seen(), "Prod: EU|1|yes: # text")

	home.Apply(rig.Remote("prod", "", "displayName: other"))
	home.AwaitNotReady(rig.ClusterKind, "prod", v1alpha1.ReasonConflict, "the name other is already registered by ManagedCluster "+home.Name+"/other")
	token := argoCDToken(home)
	home.Patch(rig.ClusterKind, "prod", "metadata: {annotations: {argofleet.io/rotate: despite-that}}")
	awaitNewToken(t, token, func() string { return argoCDToken(home) })
	home.Apply(rig.Remote("prod", "", "displayName: in-cluster"))
	home.AwaitNotReady(rig.ClusterKind, "prod", v1alpha1.ReasonInvalidSpec, "reserved")
	home.Apply(rig.Remote("prod", "", "vars: {argocd.argoproj.io/skip-reconcile: 'true'}"))
	home.AwaitNotReady(rig.ClusterKind, "prod", v1alpha1.ReasonInvalidSpec, "spec.vars has key")

	home.Apply(rig.Remote("prod", ""))
	home.AwaitReady(rig.ClusterKind, "prod")
	rig.Equal(t, "the Secret", seen(), "prod||")
}

func aHandMadeClusterSecretIsAdoptedInPlace(t *testing.T, home *rig.Namespace) {
	access := shared.Target.Provision(t, home.Name)
	home.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: by-hand, labels: {argocd.argoproj.io/secret-type: cluster, team: car}},
  stringData: {name: legacy, server: "%s/", project: car, config: '{"bearerToken":"old"}'}}`, access.Server))
	uid := rig.Find[corev1.Secret](home, "by-hand").UID
	home.Apply(rig.Connection("prod", access.Kubeconfig), rig.Remote("prod", ""))
	home.AwaitNotReady(rig.ClusterKind, "prod", v1alpha1.ReasonConflict, "already registered by Secret by-hand", "adopt")
	home.Apply(rig.Remote("prod", "", "adopt: true"))
	home.AwaitNotReady(rig.ClusterKind, "prod", v1alpha1.ReasonConflict, `calls this cluster "legacy"`)
	rig.Equal(t, "its token", clusterSecret(home, "by-hand").Config.BearerToken, "old")

	for _, adopt := range []string{"true", "false"} {
		home.Apply(rig.Remote("prod", "", "adopt: "+adopt, "displayName: legacy"))
		home.AwaitReady(rig.ClusterKind, "prod")
		secret := rig.Find[corev1.Secret](home, clusterStatus(home, "prod").SecretName)
		rig.Equal(t, "what it keeps", fmt.Sprintf("%s %s %s %s", secret.UID, secret.Data["server"], secret.Data["project"], secret.Labels["team"]),
			fmt.Sprintf("%s %s/ car car", uid, access.Server))
		rig.Equal(t, "its new token", shared.Target.Try(t, argoCDToken(home), "web"), rig.Allowed)
	}
	home.AwaitSilence()
	home.Delete(rig.ClusterKind, "prod")
	home.AwaitGone(manifest.Secret, "by-hand")
	awaitNoAccount(t, home)
}

// Whoever made the Secret shares the keys that adoption did not change, so an apply would leave them.
func anAdoptedSecretLosesItsShardAndNamespacesWithTheSpec(t *testing.T, home *rig.Namespace) {
	access, apps := shared.Target.Provision(t, home.Name), home.Name+"-apps"
	home.Apply(rig.Secret("by-hand", "server", access.Server, "shard", "1", "namespaces", apps), rig.Connection("prod", access.Kubeconfig))
	home.Patch(manifest.Secret, "by-hand", "metadata: {labels: "+rig.JSON(argocd.ClusterSecretLabels())+"}")
	limited := "destinationNamespaces: [" + apps + "]"
	for _, step := range [][2]string{{limited, "1|" + apps}, {limited + ", shard: 1", "1|" + apps}, {"suspend: false", "|"}} {
		home.Apply(rig.Remote("prod", "", "adopt: true", step[0]))
		home.AwaitReady(rig.ClusterKind, "prod")
		rig.Equal(t, "with "+step[0]+", the Secret", home.Secret("by-hand", "shard")+"|"+home.Secret("by-hand", "namespaces"), step[1])
	}
}

func anOrphanedClusterStaysRegisteredAndCanBeTakenBack(t *testing.T, home *rig.Namespace) {
	register(t, home, "prod", "", "deletionPolicy: Orphan")
	token, name := argoCDToken(home), clusterStatus(home, "prod").SecretName
	home.Delete(rig.ClusterKind, "prod")
	home.AwaitGone(rig.ClusterKind, "prod")
	rig.Equal(t, "the Secret being Argo CD's", argocd.IsClusterSecret(rig.Find[corev1.Secret](home, name)), true)

	home.Delete(manifest.Secret, "prod-connection")
	home.Apply(rig.Remote("prod", ""))
	home.AwaitReady(rig.ClusterKind, "prod")
	rig.Equal(t, "the token being the same", argoCDToken(home) == token, true)
}

func anAccountThatAnotherArgoCDHasComeToUseIsLeft(t *testing.T, home *rig.Namespace) {
	system := shared.Target.In(t, "kube-system")
	register(t, home, "prod", "")
	ours, account := argoCDToken(home), strings.TrimPrefix(clusterStatus(home, "prod").ServiceAccount, "kube-system/")
	system.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token,
  metadata: {name: %s, annotations: {kubernetes.io/service-account.name: %s}}}`, home.Name, account))
	theirs := awaitNewToken(t, "", func() string { return system.Secret(home.Name, "token") })

	unregister(home)
	home.AwaitEvent("prod", v1alpha1.EventLeftBehind, "someone else uses account "+account)
	shared.Target.AwaitTry(t, ours, "web", rig.Unauthorized)
	rig.Equal(t, "their token", shared.Target.Try(t, theirs, "web"), rig.Allowed)
}

func aLimitedAccountLeavesNoTokenWorkingInSilence(t *testing.T, home *rig.Namespace) {
	apps := home.Name + "-apps"
	access := register(t, home, "prod", "", "destinationNamespaces: ["+apps+"]")
	old, name := argoCDToken(home), clusterStatus(home, "prod").SecretName
	home.Patch(rig.ClusterKind, "prod", rotateNow)
	current := awaitNewToken(t, old, func() string { return argoCDToken(home) })
	dropSource(home)
	makeRevocationDue(home, name)
	home.AwaitNotReady(rig.ClusterKind, "prod", v1alpha1.ReasonRevocationFailed,
		"still works", "prod-connection does not exist")

	home.Apply(rig.Connection("prod", access.Kubeconfig))
	home.AwaitReady(rig.ClusterKind, "prod")
	shared.Target.AwaitTry(t, old, apps, rig.Unauthorized)

	home.Delete(manifest.Secret, name)
	again := awaitNewToken(t, "", func() string { return clusterSecret(home, name).Config.BearerToken })
	// Counting from zero again would remake the revoked token: an RSA key, unlike the lab's, signs the same twice.
	rig.Equal(t, "the token after a lost cluster Secret being the one in use", again == current, true)

	dropSource(home)
	unregister(home)
	home.AwaitEvent("prod", v1alpha1.EventLeftBehind, "it has no rights")
	shared.Target.AwaitTry(t, current, apps, rig.Forbidden)
}

func TestInClusterIsNarrowedAndNeverWidened(t *testing.T) {
	t.Parallel()
	home := shared.TrustedNamespace(t)
	home.Apply(rig.Instance(), rig.Resource(rig.ClusterKind.Kind, "name: local", "instanceRef: {name: main}, connection: {inCluster: {}}, destinationNamespaces: [b, a]"))
	home.AwaitNotReady(rig.ClusterKind, "local", v1alpha1.ReasonInvalidSpec, "reaches only namespace "+home.Name)
	home.Apply(rig.Instance("scope: Cluster"))
	home.AwaitReady(rig.ClusterKind, "local")
	rig.Becomes(t, "the namespaces", "a,b", func() string { return home.Secret(argocd.InClusterSecretName, "namespaces") })
	home.AwaitSilence()
}

func TestATenantRegistersClustersAndNothingMore(t *testing.T) {
	t.Parallel()
	tenant := shared.Namespace(t)
	home := hosting(t, "tenants: [{namespace: "+tenant.Name+"}]")
	cluster := func(fields string) string {
		return rig.Resource(rig.ClusterKind.Kind, "name: prod",
			fmt.Sprintf("instanceRef: {name: main, namespace: %s}, connection: {secretRef: {name: prod-connection}}, %s", home.Name, fields))
	}
	tenant.Apply(rig.Connection("prod", shared.Target.Provision(t, tenant.Name).Kubeconfig), cluster(""))
	tenant.AwaitNotReady(rig.ClusterKind, "prod", v1alpha1.ReasonNotPermitted, "registerClusters: true")

	home.Patch(rig.InstanceKind, "main", "spec: {tenants: [{namespace: "+tenant.Name+", registerClusters: true}]}")
	for field, phrase := range map[string]string{"shard: 0": "shard is only for", "adopt: true": "adopt is only for"} {
		tenant.Apply(cluster(field))
		tenant.AwaitNotReady(rig.ClusterKind, "prod", v1alpha1.ReasonNotPermitted, phrase)
	}
	tenant.Apply(cluster("kubeconfigSecret: {name: for-tools}"))
	tenant.AwaitReady(rig.ClusterKind, "prod")
	name := clusterStatus(tenant, "prod").SecretName
	rig.Equal(t, "where its Secrets are", fmt.Sprint(home.Exists(manifest.Secret, name), home.Exists(manifest.Secret, "for-tools"), tenant.Exists(manifest.Secret, "for-tools")), "true false true")

	tokensAreRenewedWhileTheSpecCannotBeFollowed(t, home, tenant)
	staying := clusterStatus(home, "prod").ServiceAccount
	rig.Equal(t, "two of one name sharing an account", staying == clusterStatus(tenant, "prod").ServiceAccount, false)
	tenant.Apply(cluster("displayName: tenants, kubeconfigSecret: {name: for-tools}"))
	tenant.AwaitReady(rig.ClusterKind, "prod")
	rig.Equal(t, "its kubeconfig existing", tenant.Exists(manifest.Secret, "for-tools"), true)

	// A former tenant can still clean up.
	home.Patch(rig.InstanceKind, "main", "spec: {tenants: null}")
	tenant.AwaitNotReady(rig.ClusterKind, "prod", v1alpha1.ReasonNotPermitted)
	rig.Equal(t, "the cluster Secret existing", home.Exists(manifest.Secret, name), true)
	tenant.Delete(rig.ClusterKind, "prod")
	home.AwaitGone(manifest.Secret, name)
	tenant.AwaitGone(manifest.Secret, "for-tools")
	awaitNoAccount(t, tenant)
	rig.Equal(t, "the other account existing",
		shared.Target.In(t, "kube-system").Exists(manifest.ServiceAccount, strings.TrimPrefix(staying, "kube-system/")), true)
}

func tokensAreRenewedWhileTheSpecCannotBeFollowed(t *testing.T, home, tenant *rig.Namespace) {
	for _, test := range []struct {
		in                 *rig.Namespace
		connection, fields string
	}{{tenant, "", "shard: 0"}, {tenant, eksNamed("prod"), iamMode}, {home, eksNamed("prod"), iamMode}} {
		cluster := func(connection, fields string) string {
			return rig.Resource(rig.ClusterKind.Kind, "name: prod",
				fmt.Sprintf("displayName: %s, instanceRef: {name: main, namespace: %s}, "+
					"connection: {secretRef: {name: prod-connection}, %s}, %s", test.in.Name, home.Name, connection, fields))
		}
		test.in.Apply(rig.Connection("prod", shared.Target.Provision(t, test.in.Name).Kubeconfig),
			cluster("", "credential: {mode: ExpiringToken}"))
		test.in.AwaitReady(rig.ClusterKind, "prod")
		name := clusterStatus(test.in, "prod").SecretName
		token := func() string { return clusterSecret(home, name).Config.BearerToken }

		test.in.Apply(cluster(test.connection, test.fields))
		test.in.AwaitNotReady(rig.ClusterKind, "prod", v1alpha1.ReasonNotPermitted)
		old := token()
		test.in.Patch(rig.ClusterKind, "prod", fmt.Sprintf("metadata: {annotations: {argofleet.io/rotate: %q}}", test.fields))
		rig.Equal(t, "the new token", shared.Target.Try(t, awaitNewToken(t, old, token), "web"), rig.Allowed)
		test.in.AwaitNotReady(rig.ClusterKind, "prod", v1alpha1.ReasonNotPermitted)
		rig.Equal(t, "its shard", home.Secret(name, "shard"), "")
		rig.Equal(t, "its token still expiring", clusterStatus(test.in, "prod").Credential.ExpiresAt != nil, true)
	}
}
