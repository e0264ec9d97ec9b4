package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/contract"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// sdkCommand prepares one of the SDK's entry points. Node resolves it from the program's own node_modules.
func sdkCommand(ctx context.Context, program *rpc.ProgramInfo, nodeArgs []string, entry string, args []string) *exec.Cmd {
	// The entry points expect their own name in argv[1], which `node -e` leaves out.
	script := fmt.Sprintf("process.argv.splice(1, 0, %[1]q); require(require.resolve(%[1]q, { paths: [%[2]q] }))",
		"@pulumi/pulumi/cmd/"+entry, program.ProgramDirectory)
	cmd := exec.CommandContext(ctx, "node", slices.Concat(nodeArgs, []string{"-e", script, "--"}, args)...)
	cmd.Dir, cmd.Env = program.ProgramDirectory, os.Environ()

	options := program.Options.AsMap()
	if options["typescript"] != false {
		cmd.Env = append(cmd.Env, "PULUMI_NODEJS_TYPESCRIPT=true")
	}
	if path, ok := options["tsconfig"].(string); ok {
		cmd.Env = append(cmd.Env, "PULUMI_NODEJS_TSCONFIG_PATH="+path)
	}
	return cmd
}

// jsonVariable leaves an empty collection unset, because Go writes nil as null, which the SDK cannot read.
func jsonVariable[T []string | map[string]string](name string, collection T) []string {
	if len(collection) == 0 {
		return nil
	}
	text, err := json.Marshal(collection)
	contract.AssertNoErrorf(err, "strings always have a JSON form")
	return []string{name + "=" + string(text)}
}
