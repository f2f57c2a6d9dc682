package operator

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/argofleet/argofleet/test/rig"
)

// shell is a user's: a folder outside the checkout, and a kubeconfig whose current context is the management cluster.
type shell struct {
	binary, dir, namespace string
}

// outcome is how one run of the plugin ended.
type outcome struct {
	t           *testing.T
	out, errOut string
	code        int
}

func newShell(t *testing.T, home *rig.Namespace) shell {
	t.Helper()
	binary, err := rig.Program("kubectl-argofleet")
	rig.Must(t, err)
	s := shell{binary: binary, dir: t.TempDir(), namespace: home.Name}
	config, err := clientcmd.LoadFromFile(shared.Management.KubeconfigPath)
	rig.Must(t, err)
	rig.Must(t, clientcmd.WriteToFile(*config, s.kubeconfig()))
	return s
}

func (s shell) kubeconfig() string { return filepath.Join(s.dir, "kubeconfig") }

// addContext adds a new address of the target, whose credential comes from an exec plugin, as a cloud's does.
func (s shell) addContext(t *testing.T, name string) rig.Access {
	t.Helper()
	access := shared.Target.Provision(t, s.namespace+"-user")
	config, err := clientcmd.LoadFromFile(s.kubeconfig())
	rig.Must(t, err)
	rig.Must(t, os.WriteFile(filepath.Join(s.dir, "ca.crt"), shared.Target.CA, 0o600))
	const version = "client.authentication.k8s.io/v1"
	config.Clusters[name] = &clientcmdapi.Cluster{Server: access.Server, CertificateAuthority: "ca.crt"}
	config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	config.AuthInfos[name] = &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
		APIVersion: version, InteractiveMode: clientcmdapi.NeverExecInteractiveMode, Command: "echo",
		Args: []string{fmt.Sprintf(`{"apiVersion": %q, "kind": "ExecCredential", "status": {"token": %q}}`, version, access.Token)},
	}}
	rig.Must(t, clientcmd.WriteToFile(*config, s.kubeconfig()))
	return access
}

// command takes a line with no quotes in it.
func (s shell) command(t *testing.T, line string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), s.binary, append(strings.Fields(line), "-n", s.namespace)...)
	command.Dir, command.Env = s.dir, []string{"HOME=" + s.dir, "KUBECONFIG=" + s.kubeconfig(), "PATH=" + os.Getenv("PATH"), "AWS_EC2_METADATA_DISABLED=true"}
	return command
}

// follow starts a command, and returns a way to wait for each next phrase that it prints.
func (s shell) follow(t *testing.T, line string) (await func(phrase string), end func() error) {
	t.Helper()
	command := s.command(t, line)
	output, err := command.StdoutPipe()
	rig.Must(t, err)
	rig.Must(t, command.Start())
	lines := bufio.NewScanner(output)
	await = func(phrase string) {
		t.Helper()
		for !strings.Contains(lines.Text(), phrase) {
			if !lines.Scan() {
				t.Fatalf("%s ended without printing %q", line, phrase)
			}
		}
	}
	return await, func() error {
		_, err := io.Copy(io.Discard, output)
		return errors.Join(err, command.Wait())
	}
}

// run takes YAML documents for standard input.
func (s shell) run(t *testing.T, line string, documents ...string) outcome {
	t.Helper()
	var out, errOut bytes.Buffer
	command := s.command(t, line)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(strings.Join(documents, "\n---\n")), &out, &errOut
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return outcome{t: t, out: out.String(), errOut: errOut.String(), code: command.ProcessState.ExitCode()}
}

// ends checks the exit code, and that each phrase was printed.
func (o outcome) ends(code int, phrases ...string) outcome {
	o.t.Helper()
	if o.code != code {
		o.t.Fatalf("the exit code is %d, want %d:\n%s%s", o.code, code, o.errOut, o.out)
	}
	for _, phrase := range phrases {
		if !strings.Contains(o.out+o.errOut, phrase) {
			o.t.Errorf("%q was not printed:\n%s%s", phrase, o.errOut, o.out)
		}
	}
	return o
}

func (o outcome) hides(secrets ...string) outcome {
	o.t.Helper()
	for _, secret := range secrets {
		if strings.Contains(o.out+o.errOut, secret) {
			o.t.Errorf("%q was printed:\n%s%s", secret, o.errOut, o.out)
		}
	}
	return o
}
