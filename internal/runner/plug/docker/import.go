package docker

import (
	"bytes"
	"context"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Import implements plug.Machine. The copy is named for its content, so that it is made only once.
func (c *container) Import(ctx context.Context, path string) (string, error) {
	program, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	if !selfContained(program) {
		return "", fmt.Errorf("%s cannot run in a container: that takes a script, or a static Linux build (CGO_ENABLED=0)", path)
	}
	digest := sha256.Sum256(program)
	inside := fmt.Sprintf("/.%s-%x", filepath.Base(path), digest[:6])
	if err := c.ready(ctx); err != nil {
		return "", err
	}
	name := containerOf(c.session)
	if c.client.do(ctx, "exec", name, "/bin/sh", "-c", `test -x "$0"`, inside) == nil {
		return inside, nil
	}
	ctx, cancel := uninterruptible(ctx) // Half a copy would pass for a whole one.
	defer cancel()
	return inside, c.client.do(ctx, "cp", "--follow-link", path, name+":"+inside)
}

func selfContained(program []byte) bool {
	file, err := elf.NewFile(bytes.NewReader(program))
	if err != nil {
		return bytes.HasPrefix(program, []byte("#!"))
	}
	return !slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
}
