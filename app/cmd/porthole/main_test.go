package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"go.uber.org/goleak"

	"porthole/build/rig"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// TestScripts runs testdata/*.txtar against the real program, each in a home folder of its own.
func TestScripts(t *testing.T) {
	bin := filepath.Dir(rig.Program(t, "porthole"))
	display := rig.StartDisplay(t, 320, 240)
	address := rig.FreeAddress(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "HOME="+env.WorkDir, display.Env(), "PATH="+bin+":"+os.Getenv("PATH"),
				"GORACE=atexit_sleep_ms=0", "FREE_ADDRESS="+address)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"eventually": eventually},
	})
}

// eventually WORDS COMMAND… repeats a command until its output has the words.
func eventually(script *testscript.TestScript, _ bool, args []string) {
	if !rig.Within(rig.Patience, func() bool {
		return script.Exec(args[1], args[2:]...) == nil && strings.Contains(script.ReadFile("stdout"), args[0])
	}) {
		script.Fatalf("%v never printed %q", args[1:], args[0])
	}
}
