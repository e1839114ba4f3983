// Command peer runs Kubernetes' own Go code beside kcel. The first two modes read one JSON request
// a line from standard input and write one JSON reply a line.
//
//	peer oracle   evaluates expressions, as the reference for values, errors and costs
//	peer bench    times workloads for `cargo xtask bench`
//	peer server   serves CRDs, custom resources and policies, for releases that have no real server
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

func main() {
	var err error
	switch {
	case len(os.Args) == 2 && os.Args[1] == "oracle":
		limitMemory()
		err = serve(newOracle().answer)
	case len(os.Args) == 2 && os.Args[1] == "bench":
		err = serve(newContender().answer)
	case len(os.Args) > 2 && os.Args[1] == "server":
		err = runServer(os.Args[2:])
	default:
		err = errors.New("usage: peer oracle|bench < requests.jsonl, or peer server FLAG...")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "peer:", err)
		os.Exit(2)
	}
}

// limitMemory makes the oracle die before the machine suffers: cel-go charges for a value such as
// lists.range(2000000000) only after building it.
func limitMemory() {
	const most = 4 << 30
	// Failure means a lower limit already, or a system that has none.
	_ = unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: most, Max: most})
}

// serve answers each request before it reads the next, so that a caller can hold a conversation.
func serve[Request, Reply any](answer func(Request) (Reply, error)) error {
	in := json.NewDecoder(bufio.NewReader(os.Stdin))
	out := json.NewEncoder(os.Stdout)
	out.SetEscapeHTML(false)
	for number := 1; ; number++ {
		var request Request
		if err := in.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("request %d: %w", number, err)
		}
		reply, err := answer(request)
		if err != nil {
			return fmt.Errorf("request %d: %w", number, err)
		}
		if err := out.Encode(reply); err != nil {
			return err
		}
	}
}
