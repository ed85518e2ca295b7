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
	"strconv"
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
	if _, err := c.script(ctx, root, `test -x "$1"`, inside); err == nil {
		return inside, nil
	}
	_, err = c.client.feed(ctx, bytes.NewReader(program), c.scriptCall(root, copyScript, inside, strconv.Itoa(len(program)))...)
	return inside, err
}

// copyScript makes stdin a program that every user can run, whatever its mode on the host. Half a copy never gets the name.
const copyScript = `cat >"$1.$$" && [ $(wc -c <"$1.$$") = "$2" ] && chmod 755 "$1.$$" && mv "$1.$$" "$1"`

func selfContained(program []byte) bool {
	file, err := elf.NewFile(bytes.NewReader(program))
	if err != nil {
		return bytes.HasPrefix(program, []byte("#!"))
	}
	return !slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
}
