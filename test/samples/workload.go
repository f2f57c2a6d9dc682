package main

import (
	"fmt"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/internal/delivery/render"
)

type workloadRequest struct {
	Apps []v1alpha1.App
	// Servers holds the address of each cluster, by name. All are selected.
	Servers map[string]string
	// Live are the Applications that exist already.
	Live []*argocd.Application
}

// planWorkload returns the project, and the Applications to write.
func planWorkload(request workloadRequest) ([]runtime.Object, error) {
	state := delivery.State{Home: home, Applications: request.Live, Workload: &v1alpha1.WorkloadApp{
		ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: "platform"},
		Spec:       v1alpha1.WorkloadAppSpec{Clusters: v1alpha1.WorkloadClusters{ClusterSelection: v1alpha1.ClusterSelection{Selector: &metav1.LabelSelector{}}}, Apps: request.Apps},
	}}
	for name, server := range request.Servers {
		state.Clusters = append(state.Clusters, render.Cluster{NamespacedName: types.NamespacedName{Namespace: home, Name: name}, Server: server})
	}
	plan, err := delivery.Next(state)
	if err != nil {
		return nil, err
	}
	objects := []runtime.Object{plan.Project}
	for _, application := range plan.Create {
		objects = append(objects, application)
	}
	for _, update := range plan.Update {
		if update.Spec != nil {
			update.Live.Spec = *update.Spec
			objects = append(objects, update.Live)
		}
	}
	return objects, nil
}

func clusterSecret(cluster argocd.Cluster) ([]*corev1.Secret, error) {
	secret, err := cluster.Secret(home, "cluster-"+cluster.Name)
	return []*corev1.Secret{secret}, err
}

// fullSource sets every field by reflection, so that one added to the API is checked without being listed.
// It leaves out those that argocd.Since says are newer than v2.
func fullSource(struct{}) (v1alpha1.Source, error) {
	var source v1alpha1.Source
	err := fill(reflect.ValueOf(&source).Elem(), "source")
	return source, err
}

func fill(value reflect.Value, name string) error {
	if raw, ok := value.Addr().Interface().(*runtime.RawExtension); ok {
		raw.Raw = fmt.Appendf(nil, `{"from":%q}`, name)
		return nil
	}
	switch value.Kind() {
	case reflect.String:
		value.SetString(name)
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Int32, reflect.Int64:
		value.SetInt(2)
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		return fill(value.Elem(), name)
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		return fill(value.Index(0), name)
	case reflect.Map:
		item := reflect.New(value.Type().Elem()).Elem()
		err := fill(item, name)
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(reflect.ValueOf("key"), item)
		return err
	case reflect.Struct:
		for i := range value.NumField() {
			field, _, _ := strings.Cut(value.Type().Field(i).Tag.Get("json"), ",")
			if release, _ := argocd.Since(field, ""); release != "" || field == "-" {
				continue
			}
			if err := fill(value.Field(i), name+"."+value.Type().Field(i).Name); err != nil {
				return err
			}
		}
	default:
		return fmt.Errorf("%s is a %s, which has no sample value yet", name, value.Kind())
	}
	return nil
}
