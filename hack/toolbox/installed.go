package toolbox

import (
	"context"
	"debug/buildinfo"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

const versionTimeout = 5 * time.Second

var versionPattern = regexp.MustCompile(`\d+\.\d+\.\d+(-[\w.-]+)?`)

// installed looks on PATH for the program at exactly the pinned version.
func (p pin) installed(ctx context.Context) (string, bool) {
	if p.patch != nil || p.versionArgs == nil {
		return "", false
	}
	path, err := exec.LookPath(p.name)
	if err != nil {
		return "", false
	}
	// Wrappers and version managers may call a server or download something, and may
	// pick another version next time. Only the program itself is asked.
	if info, err := buildinfo.ReadFile(path); err != nil || info.Path != p.pkg {
		return "", false
	}
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, p.versionArgs...)
	cmd.Env = []string{"KUBECONFIG=" + os.DevNull, "HOME=" + os.TempDir()}
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if err != nil || versionPattern.FindString(string(output)) != strings.TrimPrefix(p.version, "v") {
		return "", false
	}
	return path, true
}
