package transfer

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestThePartOfAnAgentThatWasKilledAndBegunAtOnceGoesInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := t.TempDir()
		part := filepath.Join(folder, partPrefix+"x")
		if os.WriteFile(part, nil, 0o600) != nil || os.Chtimes(part, time.Now(), time.Now()) != nil {
			t.Fatal("cannot make a part")
		}
		ctx, cancel := context.WithTimeout(t.Context(), 2*resumeTime)
		defer cancel()
		_ = New(Options{Folder: folder, Spool: filepath.Join(folder, "spool")}).Run(ctx)
		if _, err := os.Stat(part); err == nil {
			t.Error("the part is still there")
		}
	})
}
