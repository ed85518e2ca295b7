package desk

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"blaiseboard/internal/operator/rules"
)

// maxDigested bounds a file that is digested, since a verdict waits for that.
const maxDigested = 64 << 20

// LocalDisk reads this machine's files for the rules.
type LocalDisk struct{}

// Digest names a file's content. For a file that does not exist it returns "" and no error.
func (LocalDisk) Digest(name string) (string, error) {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	case !info.Mode().IsRegular() || info.Size() > maxDigested:
		return "", fmt.Errorf("%s is not a plain file of at most %d MiB", name, maxDigested>>20)
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, io.LimitReader(file, maxDigested+1))
	return fmt.Sprintf("sha256:%x", sum.Sum(nil)), err
}

// RealPath follows the symbolic links in an absolute name, as far as it exists.
func (l LocalDisk) RealPath(name string) (string, error) {
	target, err := filepath.EvalSymlinks(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return target, err
	}
	if _, err := os.Lstat(name); err == nil {
		return "", fmt.Errorf("%s is a link to nothing", name)
	}
	parent, last := filepath.Split(strings.TrimRight(name, "/"))
	if parent == "" {
		return "", err
	}
	if parent != "/" {
		parent = strings.TrimRight(parent, "/")
	}
	target, err = l.RealPath(parent)
	return filepath.Join(target, last), err
}

// disk is nil for a source that is not on this machine.
func (s Source) disk() rules.Disk {
	if !s.Local {
		return nil
	}
	return LocalDisk{}
}
