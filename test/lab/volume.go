package lab

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const volumeSyncInterval = 500 * time.Millisecond

// mountConfigMap keeps a folder equal to a ConfigMap, as a kubelet does for a volume.
func (l *Lab) mountConfigMap(ctx context.Context, read dataReader, name, dir string) (stop func() error, err error) {
	refresh := func(ctx context.Context) error {
		data, err := read(ctx, name)
		if err != nil {
			return err
		}
		return mirror(dir, data)
	}
	if err := refresh(ctx); err != nil {
		return nil, fmt.Errorf("mount the ConfigMap %s: %w", name, err)
	}
	stopRefreshing := repeat(volumeSyncInterval, func(ctx context.Context) {
		_ = refresh(ctx) // The files stay as they are while the ConfigMap or the API server is away.
	})
	stop = func() error {
		stopRefreshing()
		return nil
	}
	return stop, l.onClose(stop)
}

// mirror makes dir hold exactly the given files.
func mirror(dir string, files map[string]string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for name, content := range files {
		if err := replaceFile(filepath.Join(dir, name), content, dir+".new"); err != nil {
			return err
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if _, wanted := files[entry.Name()]; wanted {
			continue
		}
		if err := os.Remove(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// replaceFile writes through a staging file, so that no reader sees half of it.
func replaceFile(path, content, staging string) error {
	if current, err := os.ReadFile(path); err == nil && string(current) == content {
		return nil
	}
	if err := os.WriteFile(staging, []byte(content), 0o600); err != nil {
		return err
	}
	return os.Rename(staging, path)
}
