package main

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// The types here mirror benches/src/protocol.rs, which documents them.

type job struct {
	Task       string   `json:"task"`
	Rules      []string `json:"rules"`
	Expression string   `json:"expression"`
	Objects    []string `json:"objects"`
	Old        []string `json:"old"`
	Orders     [][]int  `json:"orders"`
}

type outcome struct {
	// Findings counts, for each object, its errors and warnings, or is 1 where an expression is true.
	Findings []int   `json:"findings"`
	Cost     *uint64 `json:"cost"`
}

type benchRequest struct {
	Load *job `json:"load"`
	Run  int  `json:"run"`
}

type benchReply struct {
	Loaded      *outcome `json:"loaded,omitempty"`
	Nanoseconds *int64   `json:"nanoseconds,omitempty"`
}

// workload is a job made ready: everything that is not timed has been done.
type workload struct {
	// visit does the timed work for one object and returns its findings.
	visit func(index int) int
	cost  *uint64
}

type contender struct {
	workload
	orders [][]int
	passes int
}

func newContender() *contender {
	// The clock is this thread's, so the collector's background work is not charged to Go.
	runtime.LockOSThread()
	debug.SetGCPercent(1000)
	return &contender{}
}

func prepare(j *job) (workload, error) {
	switch j.Task {
	case "compile":
		return compileWorkload(j)
	case "rules":
		return rulesWorkload(j)
	case "whole", "yaml":
		return wholeWorkload(j)
	case "decode", "native":
		return decodeWorkload(j)
	case "expression":
		return expressionWorkload(j)
	case "protobuf":
		return protobufWorkload(j)
	case "policies":
		return policiesWorkload(j)
	case "mutation":
		return mutationWorkload(j)
	}
	return workload{}, fmt.Errorf("unknown task %q", j.Task)
}

func (c *contender) answer(request benchRequest) (benchReply, error) {
	if j := request.Load; j != nil {
		prepared, err := prepare(j)
		if err != nil {
			return benchReply{}, err
		}
		c.workload, c.orders = prepared, j.Orders
		findings := make([]int, len(j.Objects))
		for index := range findings {
			findings[index] = c.visit(index)
		}
		return benchReply{Loaded: &outcome{Findings: findings, Cost: c.cost}}, nil
	}
	if len(c.orders) == 0 {
		return benchReply{}, errors.New("no job is loaded")
	}
	start, startErr := threadTime()
	for range request.Run {
		for _, index := range c.orders[c.passes%len(c.orders)] {
			c.visit(index)
		}
		c.passes++
	}
	end, endErr := threadTime()
	elapsed := end - start
	return benchReply{Nanoseconds: &elapsed}, errors.Join(startErr, endErr)
}

func threadTime() (int64, error) {
	var now unix.Timespec
	err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now)
	return now.Nano(), err
}

// failed stands in for the findings of an object that could not be handled. No contender agrees with it.
const failed = 1 << 30

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
