package lab

import "context"

// Program is a server that the lab does not know, but is to run like its own.
type Program struct {
	// Name names the log, which is in the cluster's folder.
	Name string
	Path string
	Args []string
	// Env holds NAME=value entries that add to a minimal environment.
	Env []string
	// Ready returns nil once the server is ready, and until then the reason why not.
	Ready func(context.Context) error
}

// StartProgram runs a server until the lab closes, and returns once it is ready.
func (c *Cluster) StartProgram(ctx context.Context, p Program) error {
	_, err := c.lab.startReady(ctx, command{name: p.Name, dir: c.dir, path: p.Path, args: p.Args, env: p.Env}, p.Ready)
	return err
}
