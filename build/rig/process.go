package rig

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Process is a command running in a session of its own, together with all that it starts.
type Process struct {
	t              T
	cmd            *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
	stopOnce       sync.Once
}

// Command is exec.Command with NAME=VALUE pairs added to an environment that leads to no desktop or proxy of the developer's.
func Command(env []string, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "NO_AT_BRIDGE=1"}, env...)
	return cmd
}

// Start runs cmd until the test ends. If the test fails, what the command printed is logged.
func Start(t T, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
	cmd.WaitDelay = time.Second // a child may keep the pipes open
	started := make(chan error)
	go func() {
		// Pdeathsig follows the thread that forked, so that thread must live as long as the command.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.exited)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait()
		}
	}()
	Check(t, "starting "+cmd.Path+" (build/test installs what tests need)", <-started)
	t.Cleanup(func() {
		p.Stop()
		if output := p.Stdout() + p.Stderr(); t.Failed() && output != "" {
			t.Logf("%s printed:\n%s", p, output[max(0, len(output)-4000):])
		}
	})
	return p
}

// Output runs cmd to its end and returns its standard output. Any exit status but 0 fails the test.
func Output(t T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

func (p *Process) String() string {
	return filepath.Base(p.cmd.Path) + " " + strings.Join(p.cmd.Args[1:], " ")
}

// PID is the id of the command's own process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Stdout is the standard output so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr is the standard error so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// FirstLine waits for the first line of standard output.
func (p *Process) FirstLine() string {
	p.t.Helper()
	Eventually(p.t, "a line from "+p.String(), func() bool { return p.Exited() || strings.Contains(p.Stdout(), "\n") })
	line, _, found := strings.Cut(p.Stdout(), "\n")
	if !found {
		p.t.Fatalf("%s ended without printing a line", p)
	}
	return line
}

// Exited reports whether the command has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Wait waits for the command to end and returns its exit status, which is -1 if a signal ended it.
func (p *Process) Wait() int {
	p.t.Helper()
	Eventually(p.t, "the end of "+p.String(), p.Exited)
	return p.cmd.ProcessState.ExitCode()
}

// Signal signals the command's own process.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Stop asks the command and all that it started to end, and kills what is left after a few seconds.
func (p *Process) Stop() {
	p.stopOnce.Do(func() {
		p.signalAll(syscall.SIGTERM)
		p.signalAll(syscall.SIGCONT)
		Within(5*time.Second, p.Exited)
		p.Kill()
	})
}

// Kill ends the command and all that it started, with no chance to tidy up.
func (p *Process) Kill() {
	p.signalAll(syscall.SIGKILL)
	<-p.exited
}

// CPU is the processor time that the session's living processes have used.
func (p *Process) CPU() time.Duration {
	var total time.Duration
	for _, pid := range p.members() {
		var used unix.Timespec
		if processClock := int32(^pid<<3 | 2); unix.ClockGettime(processClock, &used) == nil { // as clock_getcpuclockid(3)
			total += time.Duration(used.Nano())
		}
	}
	return total
}

// Resident is the resident memory of the session's processes, in bytes.
func (p *Process) Resident() int {
	pages := 0
	for _, pid := range p.members() {
		statm, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/statm")
		if fields := strings.Fields(string(statm)); len(fields) > 1 {
			n, _ := strconv.Atoi(fields[1])
			pages += n
		}
	}
	return pages * os.Getpagesize()
}

func (p *Process) signalAll(signal syscall.Signal) {
	for _, pid := range p.members() {
		_ = syscall.Kill(pid, signal)
	}
}

func (p *Process) members() []int {
	var pids []int
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		pid, _ := strconv.Atoi(filepath.Base(path))
		if session, err := unix.Getsid(pid); err == nil && session == p.PID() {
			pids = append(pids, pid)
		}
	}
	return pids
}

// transcript is text that can be read while it is being written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
