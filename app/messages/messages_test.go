package messages

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAValueIsNeverTakenForAPlaceholder(t *testing.T) {
	if got := Say("viewer.name", "browser", "{system}", "system", "%s"); got != "{system} on %s" {
		t.Errorf("got %q", got)
	}
}

func TestPrintableLeavesOnlyText(t *testing.T) {
	if got := Printable("a\n\x1b[2J\u202e\u2028名 <b>"); got != "a[2J名 <b>" {
		t.Errorf("got %q", got)
	}
	if got := Shorten("一二三四", 3); got != "一二…" {
		t.Errorf("got %q", got)
	}
}

func TestEveryKeyInTheSourceHasASentence(t *testing.T) {
	families := "cause|phase|connection|fault|input|viewer|link|event|hint|problem|error|action|tray|notice|page|chart|doctor|transfer"
	quoted := regexp.MustCompile(`["']((?:` + families + `)(?:\.[a-z]+)+)["']`)
	root, found := os.DirFS("../.."), 0
	for _, pattern := range []string{"app/*/*.go", "app/cmd/porthole/*.go", "tray/*.go", "assets/status/*"} {
		paths, _ := fs.Glob(root, pattern)
		for _, path := range paths {
			source, err := fs.ReadFile(root, path)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range quoted.FindAllStringSubmatch(string(source), -1) {
				found++
				if key := match[1]; Say(key) == key && !strings.HasSuffix(key, ".css") {
					t.Errorf("%s uses %q", path, key)
				}
			}
		}
	}
	if found < 100 {
		t.Errorf("found only %d keys", found)
	}
}
