//go:build release

package e2e

import (
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"porthole/build/rig"
)

// released returns the one file in dist/ that matches.
func released(t *testing.T, pattern string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(rig.Root(t), "dist", pattern))
	if len(paths) != 1 {
		t.Fatalf("dist/%s is %v; build/release/check makes it", pattern, paths)
	}
	return paths[0]
}

// doesTheMainJob runs a command that ends in "porthole" as `serve`, and has a browser watch and control the computer.
func (c *computer) doesTheMainJob(command *exec.Cmd) {
	c.t.Helper()
	command.Args = append(command.Args, "serve", "--control", "--unattended", "--listen", "127.0.0.1:0")
	c.agent = rig.Start(c.t, command)
	rig.Within(10*time.Minute, func() bool { return c.agent.Exited() || c.agent.Stdout() != "" }) // it may be compiling
	v := visit(c.t, c.agent.FirstLine())
	v.follows(c)
	v.controls(c, image.Pt(321, 123))
}

func TestReleaseDebWorksInAFreshDebian(t *testing.T) {
	deb, debian := released(t, "porthole_*_amd64.deb"), rig.TempDir(t)
	rig.Check(t, "opening the new root to its users", os.Chmod(debian, 0o755))
	inside := func(args ...string) string {
		return rig.Output(t, exec.Command("chroot", append([]string{debian}, args...)...))
	}
	// The mirror is this machine's own.
	mirror := strings.Fields(rig.Output(t, exec.Command("apt-get", "indextargets", "--format", "$(CODENAME) $(REPO_URI)", "Label: Debian")))
	rig.Output(t, exec.Command("debootstrap", "--variant=minbase", mirror[0], debian, mirror[1]))
	rig.Output(t, exec.Command("cp", deb, "/etc/hosts", filepath.Join(debian, "etc")))
	inside("apt-get", "install", "--yes", "--no-install-recommends", "/etc/"+filepath.Base(deb))
	inside("test", "-f", "/usr/share/applications/porthole.desktop", "-a", "-f", "/usr/share/icons/hicolor/scalable/apps/porthole.svg")

	c := newComputer(t, 640, 480)
	socket := "/tmp/.X11-unix/X" + c.Name[1:]
	inside("mkdir", filepath.Dir(socket))
	rig.Check(t, "bringing the display in", os.Link(socket, filepath.Join(debian, socket)))
	c.doesTheMainJob(rig.Command([]string{c.Env(), "HOME=/tmp"}, "chroot", "--userspec=nobody:nogroup", debian, "porthole"))

	c.agent.Stop()
	inside("apt-get", "purge", "--yes", "porthole")
	inside("test", "!", "-e", "/usr/bin/porthole")
}

func TestReleaseBuildsFromAGitURL(t *testing.T) {
	c, clone := newComputer(t, 640, 480), filepath.Join(rig.TempDir(t), "porthole")
	rig.Output(t, exec.Command("git", "clone", "file://"+rig.Root(t), clone))
	c.doesTheMainJob(c.buildAndRun(clone))
}

func TestReleaseTarballWorks(t *testing.T) {
	c := newComputer(t, 640, 480)
	rig.Output(t, exec.Command("tar", "-xf", released(t, "porthole_*_linux_amd64.tar.gz"), "-C", c.home.Dir))
	c.doesTheMainJob(rig.Command(c.home.Env, filepath.Join(c.home.Dir, "porthole", "porthole")))
}

func TestReleaseFilesAreWhatTheirNamesSay(t *testing.T) {
	for _, file := range []struct{ pattern, reader, want string }{
		{"SHA256SUMS", `cd "${0%/*}" && sha256sum --check "$0"`, "amd64.deb: OK"},
		{"porthole-*.x86_64.rpm", `rpm -qp --list "$0"`, "/usr/share/applications/porthole.desktop"},
		{"porthole-*.x86_64.rpm", `rpm -qp --requires "$0"`, "libc.so.6(GLIBC_2."},
		{"porthole_*_windows_amd64.zip", `unzip -l "$0"`, "Porthole/porthole.exe"},
		{"porthole-relay_*_amd64.tar.gz", `tar -xf "$0" && porthole-relay/porthole-relay --version`, "porthole-relay v"},
		{"porthole-relay_*_arm64.tar.gz", `tar -xf "$0" && readelf -h porthole-relay/porthole-relay`, "AArch64"},
		{"NOTICES-linux.txt", `cat "$0"`, "fyne.io/systray@"},
		{"NOTICES-windows.txt", `cat "$0"`, "== libvpx =="},
	} {
		read := exec.Command("sh", "-c", file.reader, released(t, file.pattern))
		read.Dir = t.TempDir()
		if got := rig.Output(t, read); !strings.Contains(got, file.want) {
			t.Errorf("%s lacks %q:\n%.2000s", file.pattern, file.want, got)
		}
	}
}
