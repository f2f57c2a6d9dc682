package lab

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const auditSample = `{"verb":"patch","user":{"username":"ann"},"userAgent":"manager/v1","objectRef":{"apiGroup":"apps","resource":"deployments","subresource":"status","namespace":"shop","name":"web"},"responseStatus":{"code":200},"requestReceivedTimestamp":"2030-01-02T03:04:05.000000Z"}
{"verb":"update","user":{"username":"ann"},"objectRef":{"apiGroup":"coordination.k8s.io","resource":"leases","name":"leader"},"responseStatus":{"code":403}}
{"verb":"create","user":{"username":"ann"},"objectRef":{"apiGroup":"authorization.k8s.io","resource":"selfsubjectaccessreviews"},"responseStatus":{"code":201}}
{"verb":"create","user":{"username":"ann"},"objectRef":{"apiGroup":"authentication.k8s.io","resource":"tokenreviews"},"responseStatus":{"code":201}}
{"verb":"list","user":{"username":"bob"},"objectRef":{"resource":"pods"},"responseStatus":{"code":200}}
{"verb":"get","user":{"username":"bob"},"requestURI":"/metrics?x=1","responseStatus":{"code":403}}
{"verb":"delete","user":{"username":"bob"},"objectRef":{"resource":"secrets","namespace":"shop","name":"key"},"responseStatus":{"code":403}}
{"verb":"create","user":{"username":"bob"},"objectRef":{"resource":"toys"},"responseStatus":{"code":403,"message":"create not allowed while custom resource definition is terminating"}}
{"verb":"create","user":{"userna`

func TestAuditLog(t *testing.T) {
	c := &Cluster{dir: t.TempDir()}
	check(t, writeFiles(c.dir, map[string]string{auditLogFile: auditSample}))

	writes, err := c.Writes()
	check(t, err)
	if diff := cmp.Diff([]Write{
		{
			User: "ann", UserAgent: "manager/v1", Verb: "patch", Group: "apps", Resource: "deployments", Subresource: "status",
			Namespace: "shop", Name: "web", Code: 200, Time: time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC),
		},
		{User: "bob", Verb: "delete", Resource: "secrets", Namespace: "shop", Name: "key", Code: 403},
		{User: "bob", Verb: "create", Resource: "toys", Code: 403, KindGoing: true},
	}, writes); diff != "" {
		t.Error(diff)
	}

	forbidden, err := c.Forbidden()
	check(t, err)
	want := "[ann update leases leader: 403 bob get /metrics : 403 bob delete secrets shop/key: 403]"
	if got := fmt.Sprint(forbidden); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDamagedAuditLogIsNotSilence(t *testing.T) {
	c := &Cluster{dir: t.TempDir()}
	check(t, writeFiles(c.dir, map[string]string{auditLogFile: "{\n"}))
	if _, err := c.Writes(); err == nil {
		t.Error("got no error")
	}
}
