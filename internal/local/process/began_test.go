//go:build linux || darwin

package process

import (
	"os"
	"testing"
	"time"
)

func TestAProcessBeganBeforeNowAndNotLongAgo(t *testing.T) {
	if age := time.Since(Began(os.Getpid())); age < 0 || age > time.Hour {
		t.Errorf("this test began %v ago", age)
	}
}
