// Package relaybench measures porthole-relay beside websockify, each in a process of its own and
// under the same load. build/relaybench/run runs it; docs/relay.md has the method and the figures.
package relaybench
