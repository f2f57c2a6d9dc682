package operator

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

// The cache here never sees anything, so only the API server's precondition protects.
func TestANewObjectIsWrittenUnreadAndNeverOverSomeoneElses(t *testing.T) {
	t.Parallel()
	home, ctx, live := shared.Namespace(t), t.Context(), shared.Management.Client
	applier := &apply.Applier{Live: live, Cache: fake.NewFakeClient(), Kind: manifest.InstanceOwner, Owner: types.NamespacedName{Namespace: home.Name, Name: "main"}}
	settings := func(name, whose string) *corev1.ConfigMap {
		return &corev1.ConfigMap{TypeMeta: manifest.TypeMeta(manifest.ConfigMap), ObjectMeta: metav1.ObjectMeta{Namespace: home.Name, Name: name}, Data: map[string]string{"whose": whose}}
	}
	expectRefused := func(name string, err error) {
		t.Helper()
		_, foreign := errors.AsType[*apply.ForeignError](err)
		rig.Equal(t, name+" being refused", foreign, true)
		rig.Equal(t, "whose it is", rig.Find[corev1.ConfigMap](home, name).Data["whose"], "theirs")
	}

	rig.Must(t, live.Create(ctx, settings("earlier", "theirs")))
	expectRefused("earlier", applier.Rehearse(ctx, settings("earlier", "ours")))

	raced := settings("raced", "ours")
	rig.Must(t, applier.Rehearse(ctx, raced))
	rig.Must(t, live.Create(ctx, settings("raced", "theirs")))
	expectRefused("raced", applier.Apply(ctx, raced))

	applier.Live = writeOnly{live}
	free := settings("free", "ours")
	rig.Must(t, errors.Join(applier.Rehearse(ctx, free), applier.Apply(ctx, free)))
	rig.Equal(t, "whose a new one is", rig.Find[corev1.ConfigMap](home, "free").Data["whose"], "ours")
}

type writeOnly struct{ client.Client }

func (writeOnly) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return errors.New("it was read")
}
