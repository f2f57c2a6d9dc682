// Package contract reads what the operator writes with Argo CD v2's own types and parsers.
//
// The objects come from the program test/samples in the root module. Go's test
// cache cannot see that program's sources, so run these tests with -count=1.
package contract

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	argov1 "github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v2/util/db"
	"github.com/argoproj/argo-cd/v2/util/settings"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/sirupsen/logrus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

const (
	root = "../../../.."
	home = "argocd"
)

var samplesProgram string

func TestMain(m *testing.M) {
	logrus.SetLevel(logrus.ErrorLevel)
	if err := runWithSamples(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runWithSamples(m *testing.M) (err error) {
	dir, err := os.MkdirTemp("", "contract")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	samplesProgram = filepath.Join(dir, "samples")
	build := exec.CommandContext(context.Background(), "go", "build", "-C", root, "-trimpath", "-o", samplesProgram, "./test/samples")
	build.Env = append(build.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building test/samples: %w\n%s", err, output)
	}
	m.Run() // the test binary exits with its result
	return nil
}

// object is a request, or part of one.
type object = map[string]any

// ask runs one command of test/samples.
func ask[T any](t *testing.T, command string, request any) T {
	t.Helper()
	var stderr bytes.Buffer
	samples := exec.CommandContext(t.Context(), samplesProgram, command)
	samples.Stdin, samples.Stderr = bytes.NewReader(encode(t, request)), &stderr
	output, err := samples.Output()
	if err != nil {
		t.Fatalf("samples %s: %v: %s", command, err, &stderr)
	}
	return decode[T](t, output)
}

// decode refuses an unknown field, also one that differs only in case: the API server would drop it.
func decode[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	problems, err := strictjson.UnmarshalStrict(text, &value)
	if err := errors.Join(append(problems, err)...); err != nil {
		t.Fatalf("decoding a %T: %v\n%s", value, err, text)
	}
	return value
}

func parse[T any](t *testing.T, text string) T {
	t.Helper()
	return decode[T](t, must(yaml.YAMLToJSONStrict([]byte(text)))(t))
}

func encode(t *testing.T, value any) []byte {
	t.Helper()
	return must(json.Marshal(value))(t)
}

// must takes t in a second call, because Go spreads two results only over a whole argument list.
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	// Going by JSON sidesteps the Equal methods and private fields of Argo CD's types.
	if diff := cmp.Diff(decode[any](t, encode(t, want)), decode[any](t, encode(t, got)), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// written is the operator's output, in the kinds that Argo CD reads.
type written struct {
	applications []argov1.Application
	projects     map[string]argov1.AppProject
	configMaps   map[string]*corev1.ConfigMap
	secrets      map[string]*corev1.Secret
}

func write(t *testing.T, command string, request any) written {
	t.Helper()
	w := written{projects: map[string]argov1.AppProject{}, configMaps: map[string]*corev1.ConfigMap{}, secrets: map[string]*corev1.Secret{}}
	for _, text := range ask[[]json.RawMessage](t, command, request) {
		var head metav1.PartialObjectMetadata
		if err := json.Unmarshal(text, &head); err != nil {
			t.Fatal(err)
		}
		switch head.GroupVersionKind() {
		case argov1.ApplicationSchemaGroupVersionKind:
			w.applications = append(w.applications, decode[argov1.Application](t, text))
		case argov1.AppProjectSchemaGroupVersionKind:
			w.projects[head.Name] = decode[argov1.AppProject](t, text)
		case corev1.SchemeGroupVersion.WithKind("ConfigMap"):
			w.configMaps[head.Name] = decode[*corev1.ConfigMap](t, text)
		case corev1.SchemeGroupVersion.WithKind("Secret"):
			w.secrets[head.Name] = decode[*corev1.Secret](t, text)
		}
	}
	return w
}

// argoCD is Argo CD's own readers, over a fake API server that holds what was written.
type argoCD struct {
	written
	client   *fake.Clientset
	settings *settings.SettingsManager
	db       db.ArgoDB
}

// instance is a request for an ArgoCDInstance with this spec, in YAML.
func instance(t *testing.T, spec string) object {
	t.Helper()
	return object{"name": "main", "spec": parse[object](t, "version: v2.14\n"+spec)}
}

func install(t *testing.T, request object, more ...runtime.Object) argoCD {
	t.Helper()
	a := argoCD{written: write(t, "instance", request)}
	for _, configMap := range a.configMaps {
		more = append(more, configMap)
	}
	for _, secret := range a.secrets {
		more = append(more, secret)
	}
	a.client = fake.NewSimpleClientset(more...)
	a.settings = settings.NewSettingsManager(t.Context(), a.client, home)
	a.db = db.NewDB(home, a.settings, a.client)
	return a
}
