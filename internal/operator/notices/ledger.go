package notices

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"time"
)

const (
	// ledgerVersion names the directory. A later layout gets another, and reads this one.
	ledgerVersion = "v1"
	// keepReceipts is how long a receipt outlasts its item, and renewEvery how often that of an item that is still there is renewed.
	keepReceipts = 30 * 24 * time.Hour
	renewEvery   = 24 * time.Hour
)

// ledger holds a receipt for each notice that one channel has taken: an empty file, named by a hash of the
// notice's key. Writing one takes no lock, and costs the same however many there are.
type ledger struct {
	// dir is "" where nothing is kept.
	dir string
}

func (l ledger) path(n Notice) string {
	sum := sha256.Sum256([]byte(n.Key))
	return filepath.Join(l.dir, hex.EncodeToString(sum[:16]))
}

// has reports whether any process has told of the notice, and keeps its receipt from being swept.
func (l ledger) has(n Notice) bool {
	if l.dir == "" {
		return false
	}
	info, err := os.Stat(l.path(n))
	if err != nil {
		return false
	}
	now := time.Now()
	if !n.After.IsZero() {
		// A receipt from the future was written by a wrong clock, and proves nothing.
		return !info.ModTime().Before(n.After) && !info.ModTime().After(now)
	}
	if now.Sub(info.ModTime()).Abs() > renewEvery {
		_ = os.Chtimes(l.path(n), now, now) // At worst it is told again.
	}
	return true
}

func (l ledger) add(n Notice) error {
	if l.dir == "" {
		return nil
	}
	now := time.Now()
	return errors.Join(os.MkdirAll(l.dir, 0o700), os.WriteFile(l.path(n), nil, 0o600), os.Chtimes(l.path(n), now, now))
}

// sweep removes the receipts whose items are long gone. Any that it cannot remove only take a little room.
func (l ledger) sweep() {
	entries, _ := os.ReadDir(l.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepReceipts {
			_ = os.Remove(filepath.Join(l.dir, entry.Name()))
		}
	}
}
