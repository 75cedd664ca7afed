package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

var programs struct {
	sync.Mutex
	dir string
}

// Root is the top folder of the repository.
func Root(t T) string {
	t.Helper()
	return filepath.Dir(strings.TrimSpace(Output(t, exec.Command("go", "env", "GOMOD"))))
}

// Program is the path of "porthole" or "porthole-relay", with the race detector if the test has it.
// The first call builds both, so that no test waits for a compiler half way through.
func Program(t T, name string) string {
	t.Helper()
	programs.Lock()
	defer programs.Unlock()
	if programs.dir == "" {
		programs.dir = buildPrograms(t)
	}
	return filepath.Join(programs.dir, name)
}

func buildPrograms(t T) string {
	t.Helper()
	root := Root(t)
	dir, race := filepath.Join(root, "out", "bin"), "-race=false"
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		dir, race = filepath.Join(dir, "race"), "-race"
	}
	Check(t, "making "+dir, os.MkdirAll(dir, 0o750))
	lock, err := os.Open(dir) // the tests of several packages may be building at once
	Check(t, "opening "+dir, err)
	defer lock.Close()
	Check(t, "locking "+dir, unix.Flock(int(lock.Fd()), unix.LOCK_EX))
	Output(t, exec.Command("go", "build", "-C", root, race, "-o", dir, "./app/cmd/..."))
	return dir
}

// Home is one user's installation of Porthole: an empty home folder and an environment.
type Home struct {
	Dir string
	Env []string

	t      T
	launch func(program string) []string // the start of a command line, unless that is the Program
}

// NewHome makes an installation. Its programs see only the given NAME=VALUE pairs, such as Display.Env and Bus.Env.
func NewHome(t T, env ...string) *Home {
	t.Helper()
	dir := TempDir(t)
	return &Home{Dir: dir, Env: append([]string{"HOME=" + dir, "GORACE=atexit_sleep_ms=0"}, env...), t: t}
}

// Start runs "porthole" or "porthole-relay" until the test ends. A data race or a crash in it fails the test.
func (h *Home) Start(program string, args ...string) *Process {
	h.t.Helper()
	p := Start(h.t, h.command(program, args))
	h.t.Cleanup(func() {
		p.Stop()
		for _, sign := range []string{"WARNING: DATA RACE", "\npanic: ", "\nfatal error: "} {
			if _, report, found := strings.Cut("\n"+p.Stderr(), sign); found {
				h.t.Errorf("%s: %s%s", p, sign, report[:min(len(report), 4000)])
			}
		}
	})
	return p
}

// Run runs a command of "porthole" or "porthole-relay" that must succeed, and returns its standard output.
// For one that may fail, use Start and Wait.
func (h *Home) Run(program string, args ...string) string {
	h.t.Helper()
	return Output(h.t, h.command(program, args))
}

func (h *Home) command(program string, args []string) *exec.Cmd {
	h.t.Helper()
	var line []string
	if h.launch != nil {
		line = h.launch(program)
	} else {
		line = []string{Program(h.t, program)}
	}
	cmd := Command(h.Env, line[0], append(line[1:], args...)...)
	cmd.Dir = h.Dir
	return cmd
}
