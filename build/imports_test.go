// Package build holds the tests of the repository's own shape.
package build

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"porthole/build/rig"
)

// importRules say, for the packages under from, which packages they may not import. Test files are free.
var importRules = []struct {
	why               string
	from, except, not []string
}{
	{
		why:  "the pipeline knows no network, tray or keys",
		from: []string{"porthole/pipeline"},
		not: []string{
			"porthole/app", "porthole/tray", "porthole/assets", "net/http", "crypto/tls",
			"github.com/coder/websocket", "github.com/flynn/noise", "github.com/jezek/xgb/xtest",
		},
	},
	{
		why:  "only the tray talks to the system tray",
		from: []string{"porthole"}, except: []string{"porthole/tray"},
		not: []string{"fyne.io/systray"},
	},
	{
		why:  "the views of the agent are wired by the command alone",
		from: []string{"porthole/app"}, except: []string{"porthole/app/cmd"},
		not: []string{"porthole/app/cmd", "porthole/tray", "porthole/app/status"},
	},
	{
		why:  "the agent owns its parts, which know nothing of it",
		from: []string{"porthole/app"}, except: []string{"porthole/app/cmd/porthole", "porthole/app/agent", "porthole/app/status"},
		not: []string{"porthole/app/agent"},
	},
	{
		why:  "the relay sees only ciphertext, and builds without cgo",
		from: []string{"porthole/app/relay", "porthole/app/secure", "porthole/app/cmd/porthole-relay"},
		not:  []string{"porthole/pipeline", "porthole/app/session", "porthole/app/input", "porthole/app/agent", "C"},
	},
	{
		why:  "assets are only files",
		from: []string{"porthole/assets"},
		not:  []string{"porthole"},
	},
	{
		why:  "no test code ships",
		from: []string{"porthole"}, except: []string{"porthole/build"},
		not: []string{"porthole/build", "github.com/chromedp"},
	},
}

func under(path string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

func TestImportsRunOneWay(t *testing.T) {
	listing := rig.Output(t, exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "porthole/..."))
	if !strings.Contains(listing, "porthole/build/rig ") {
		t.Fatalf("go list missed our packages:\n%s", listing)
	}
	for line := range strings.Lines(listing) {
		names := strings.Fields(line)
		for _, rule := range importRules {
			if !under(names[0], rule.from) || under(names[0], rule.except) {
				continue
			}
			for _, imported := range names[1:] {
				if under(imported, rule.not) {
					t.Errorf("%s imports %s, but %s", names[0], imported, rule.why)
				}
			}
		}
	}
}
