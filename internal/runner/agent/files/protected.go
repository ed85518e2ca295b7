package files

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"blaiseboard/internal/runner/plug"
)

// searchDepth is how far below a protected directory its files are known by their identity, too.
// That reaches the runner's stores and tokens, and leaves out any worktree that is kept there.
const searchDepth = 3

// ownNames are protected wherever they are: a board or a runner can be pointed at any directory.
var ownNames = []string{"drafted-rules.yml", "blaise.yml"}

// isProtected reports whether a file is the product's own: by its real path, or by its identity, which finds it
// behind a hard link or a mount. Listing is the line that `ls -Lin` gave for it, or "".
func isProtected(own plug.OwnFiles, name, sessionDir, listing string) bool {
	// Some file systems ignore letter case.
	name = strings.ToLower(name)
	if slices.Contains(ownNames, path.Base(name)) {
		return true
	}
	for _, root := range append([]string{own.Config}, own.Private...) {
		if root == "" {
			continue
		}
		root = resolve(root)
		// A session may itself be kept in the state directory, as a worktree is.
		ownWork := sessionDir != root && within(sessionDir, root) && within(name, strings.ToLower(sessionDir))
		if !ownWork && within(name, strings.ToLower(root)) || hasFile(root, sessionDir, strings.Fields(listing)) {
			return true
		}
	}
	return false
}

// resolve follows the links in a path that need not exist.
func resolve(name string) string {
	resolved, err := filepath.EvalSymlinks(name)
	if err == nil {
		return resolved
	}
	if name == filepath.Dir(name) {
		return name
	}
	return filepath.Join(resolve(filepath.Dir(name)), filepath.Base(name))
}

// hasFile goes by the inode and the size, since a container gives a mounted file a device of its own.
// It follows links, as a user's settings often lead into a repository of theirs.
func hasFile(root, sessionDir string, listing []string) bool {
	const inodeColumn, sizeColumn = 0, 5
	if len(listing) <= sizeColumn {
		return false
	}
	found := false
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		depth := strings.Count(strings.TrimPrefix(name, root), "/")
		if entry.IsDir() && (depth >= searchDepth || depth > 0 && name == sessionDir) {
			return fs.SkipDir
		}
		var info syscall.Stat_t
		if syscall.Stat(name, &info) == nil && strconv.FormatUint(info.Ino, 10) == listing[inodeColumn] {
			found = found || strconv.FormatInt(info.Size, 10) == listing[sizeColumn]
		}
		return nil
	})
	return found
}
