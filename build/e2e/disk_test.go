package e2e

import (
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"porthole/build/rig"
)

// smallDisk is a folder on a file system of its own. It is mounted in a namespace, which needs no root and ends with the test.
func smallDisk(t *testing.T, size string) string {
	t.Helper()
	dir := rig.TempDir(t)
	holder := rig.Start(t, rig.Command(nil, "unshare", "--map-root-user", "--mount", "sh", "-c",
		`mount -t tmpfs -o size="$1" tmpfs "$2" && echo mounted && exec sleep infinity`, "sh", size, dir))
	holder.FirstLine()
	return fmt.Sprintf("/proc/%d/root%s", holder.PID(), dir)
}

// fill takes all that is free of a small disk, until the returned function is called.
func fill(t *testing.T, disk string) (empty func()) {
	t.Helper()
	file, err := os.CreateTemp(disk, "filler")
	rig.Check(t, "making a filler", err)
	defer file.Close()
	for block := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	return func() { rig.Check(t, "removing the filler", os.Remove(file.Name())) }
}

func shareOnSmallDisk(t *testing.T, flags ...string) *computer {
	t.Helper()
	c := newComputer(t, 640, 480)
	c.home.Dir = smallDisk(t, "24m")
	c.home.Env = append(c.home.Env, "HOME="+c.home.Dir)
	c.serve(flags...)
	return c
}

func TestStopAndLinksOutlastACrashOnAFullDisk(t *testing.T) {
	t.Parallel()
	flags := []string{"--control", "--unattended", "--listen", rig.FreeAddress(t)}
	c := shareOnSmallDisk(t, flags...)
	kept := c.command("link", "create", "--name", "kept", "--control", "--unattended")
	c.command("link", "create", "--name", "leaked")
	fill(t, c.home.Dir)
	c.command("link", "revoke", "leaked")
	c.command("stop")

	c.agent.Kill()
	c.serve(flags...)
	if links := c.command("link", "list"); !c.status().Stopped || strings.Contains(links, "leaked") {
		t.Fatalf("the stop or the revocation was lost; the links are:\n%s", links)
	}
	c.command("resume")
	enter(t, kept, "", "live").Close()
}

func TestFileThatFillsTheDiskFailsAndLeavesNoPart(t *testing.T) {
	t.Parallel()
	c, mine := shareOnSmallDisk(t, "--control", "--unattended"), rig.TempDir(t)
	file := makeFile(t, filepath.Join(mine, "film.bin"), 3<<20)
	wire := rig.StartProxy(t, c.address())
	v := visit(t, wire.Via(c.link))
	v.waitPage("input", "live")
	wire.SetShape(rig.Shape{BitsPerSecond: 2e6})
	drop(v.Browser, file)
	c.underWay()
	empty := fill(t, c.home.Dir)
	wire.SetShape(rig.Shape{})
	waitTransfer(v.Browser, "space")
	waitContents(t, c.inbox(), map[string]string{})

	empty()
	drop(v.Browser, file)
	waitContents(t, c.inbox(), contents(mine))
	v.hidePanels()
	v.follows(c)
	v.controls(c, image.Pt(50, 300))
}

// A limit on the size of files cuts every write of the agent's at the same byte.
func TestWriteCutShortDamagesNothingAndIsMadeGoodUnasked(t *testing.T) {
	t.Parallel()
	c := share(t, "--unattended")
	path := filepath.Join(c.folder(), "state.json")
	read := func() string { text, _ := os.ReadFile(path); return string(text) }
	limit := func(bytes uint64) {
		rig.Check(t, "limiting files", unix.Prlimit(c.agent.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	before := read()
	for _, cut := range []int{0, 1, len(before) / 2, len(before)} {
		limit(uint64(cut))
		create := c.home.Start("porthole", "link", "create", "--name", fmt.Sprint("cut at ", cut))
		if create.Wait(); !strings.Contains(create.Stderr(), "cannot save") || read() != before {
			t.Fatalf("cut at %d: the owner was told %q, and the file is now:\n%s", cut, create.Stderr(), read())
		}
	}
	if parts, _ := filepath.Glob(path + "?*"); parts != nil {
		t.Errorf("left behind: %v", parts)
	}

	limit(unix.RLIM_INFINITY)
	rig.Eventually(t, "the links to be saved", func() bool { return strings.Count(read(), "cut at") == 4 })
}
