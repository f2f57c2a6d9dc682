package faults

import (
	"encoding/base64"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

var signedToken = regexp.MustCompile(`eyJ[\w.-]+`)

// noteCredentials remembers what the operator has made up itself.
func (l *life) noteCredentials() {
	for _, name := range clusterNames {
		cluster, _ := argocd.ReadCluster(l.clusterSecret(name))
		l.credentials[cluster.Config.BearerToken] = true
	}
	for name, key := range map[string]string{"ci": "token", "argocd-redis": "auth", "argocd-secret": "server.secretkey"} {
		l.credentials[l.home.Secret(name, key)] = true
	}
	l.credentials[signedToken.FindString(l.home.Secret(homeSecret, "config"))] = true
	l.credentials[signedToken.FindString(l.home.Secret("for-tools", "kubeconfig"))] = true
	delete(l.credentials, "")
}

// checkRefusals gives the operator credentials that it has to complain about.
func (l *life) checkRefusals() {
	kubeconfig := string(l.Target.Kubeconfig(marker))
	elsewhere := strings.Replace(kubeconfig, l.Target.Server, l.Target.Server+"/elsewhere", 1)
	const byKeys = "instanceRef: {name: main}, connection: {eks: {name: main, region: eu-west-1, credentialsSecretRef: {name: keys}}}"
	l.home.Apply(rig.Secret("keys", "credentials", "[default]\naws_access_key_id = AKIAUNKNOWN\naws_secret_access_key = "+marker),
		rig.Resource(rig.ClusterKind.Kind, "name: keys", byKeys))
	refused := []string{"keys"}
	for name, text := range map[string]string{
		"unknown":   elsewhere,
		"malformed": kubeconfig + "\n" + marker + ": [" + marker,
		"mistyped":  "apiVersion: v1\nkind: Config\nclusters: " + marker + "\nusers: " + marker,
		"in-url":    strings.Replace(elsewhere, "https://", "https://admin:"+marker+"@", 1),
	} {
		l.home.Apply(rig.Connection(name, text), rig.Remote(name, ""))
		refused = append(refused, name)
	}
	for _, name := range refused {
		rig.Becomes(l, name+" having a verdict", true, func() bool {
			conditions := l.home.Field(rig.ClusterKind, name, "status", "conditions")
			return strings.Contains(conditions, v1alpha1.ConditionSourceValid) && !strings.Contains(conditions, v1alpha1.ReasonProgressing)
		})
	}
	l.checkSecrecy()
	for _, name := range refused {
		l.home.Delete(rig.ClusterKind, name)
		l.home.AwaitGone(rig.ClusterKind, name)
	}
}

// checkSecrecy looks in the log, the metrics, and all of each object but a Secret's data.
func (l *life) checkSecrecy() {
	l.noteCredentials()
	var metrics []byte
	rig.Eventually(l, func() (err error) {
		metrics, err = l.Operator.Get(l.Context(), "/metrics")
		return err
	})
	shown := map[string]string{"the log": l.OperatorLog(l), "the metrics": string(metrics)}
	for _, kind := range append(homeKinds(), rig.InstanceKind, rig.ClusterKind, rig.WorkloadKind, corev1.SchemeGroupVersion.WithKind("Event")) {
		for _, object := range slices.Concat(listIfServed(l.T, l.home, kind), listIfServed(l.T, l.Target.In(l, remoteHomeName), kind)) {
			if kind == manifest.Secret {
				delete(object.Object, "data")
			}
			shown[kind.Kind+" "+object.GetName()] += rig.JSON(object.Object)
		}
	}
	for where, text := range shown {
		for credential := range l.credentials {
			if strings.Contains(text, credential) || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(credential))) {
				l.Errorf("%s shows a credential that starts with %.8s", where, credential)
			}
		}
	}
}

// checkStartOnBusyServer refuses the first request to each address, which random refusals seldom hit.
func (l *life) checkStartOnBusyServer() {
	rig.Must(l, l.Operator.Stop())
	var asked sync.Map
	defer l.own.Intercept(nil)
	l.own.Intercept(func(response http.ResponseWriter, request *http.Request, server http.Handler) {
		if _, again := asked.LoadOrStore(request.URL.Path, true); again {
			server.ServeHTTP(response, request)
		} else {
			refuse(response, http.StatusTooManyRequests, "TooManyRequests")
		}
	})
	rig.Must(l, l.Operator.Start(l.Context()))
	l.home.AwaitPause(time.Second)
}
