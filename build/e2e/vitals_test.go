package e2e

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"porthole/build/rig"
)

// A vital is a figure that a leak would raise. Slack is how far it moves by chance.
type vital struct {
	name         string
	value, slack float64
}

type vitals []vital

var sharedMemory = regexp.MustCompile(`/SYSV|/memfd:`)

// vitals reads the agent's and, since a client can leak there too, the X server's.
func (c *computer) vitals() vitals {
	c.t.Helper()
	inside, err := c.api().Vitals(c.t.Context())
	rig.Check(c.t, "reading the agent's vitals", err)
	all := vitals{{"goroutines", float64(inside.Goroutines), 0}, {"Go heap MB", float64(inside.Heap) / 1e6, 2}}
	for i, p := range []*rig.Process{c.agent, c.Server} {
		files, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", p.PID()))
		rig.Check(c.t, "listing open files", err)
		mappings, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", p.PID()))
		rig.Check(c.t, "listing mappings", err)
		whose, resident := []string{"", "X "}[i], float64(p.Resident())/1e6
		all = append(all, vital{whose + "resident MB", resident, resident / 4}, vital{whose + "descriptors", float64(len(files)), 0},
			vital{whose + "segments", float64(len(sharedMemory.FindAll(mappings, -1))), 0})
	}
	return all
}

func (all vitals) String() string {
	var parts []string
	for _, v := range all {
		parts = append(parts, fmt.Sprintf("%s %.4g", v.name, v.value))
	}
	return strings.Join(parts, ", ")
}

// above says which have risen since before. Sizes count only if asked, as they take minutes to level off.
func (all vitals) above(before vitals, sizes bool) (err error) {
	for i, v := range all {
		if old := before[i]; v.value > old.value+old.slack && (sizes || v.slack == 0) {
			err = errors.Join(err, fmt.Errorf("%s rose from %.4g to %.4g", v.name, old.value, v.value))
		}
	}
	return err
}
