package main

import (
	"slices"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// runPolicyPack serves a policy pack. A pack learns its stack from variables, so a proxy answers
// the engine until it has named the stack, and only then does the pack start.
func runPolicyPack(req *rpc.RunPluginRequest, stream rpc.LanguageRuntime_RunPluginServer) error {
	ctx := stream.Context()
	streams, stdout, stderr, err := rpcutil.MakeRunPluginStreams(stream, false)
	if err != nil {
		return err
	}
	defer streams.Close()

	proxy, packOutput, err := sdk.NewPolicyProxy(ctx, stdout)
	if err != nil {
		return err
	}
	stack, err := proxy.AwaitConfiguration(ctx)
	if err != nil {
		return err
	}

	// No `nodeargs`: they do not reach Node for a pack under the official host either.
	cmd := sdkCommand(ctx, req.Info, nil, "run-policy-pack", append(req.Args, req.Info.ProgramDirectory))
	cmd.Env = slices.Concat(cmd.Env, req.Env, jsonVariable("PULUMI_CONFIG", stack.GetConfig()), []string{
		"PULUMI_NODEJS_ORGANIZATION=" + stack.GetOrganization(),
		"PULUMI_NODEJS_PROJECT=" + stack.GetProject(),
		"PULUMI_NODEJS_STACK=" + stack.GetStack(),
		"PULUMI_NODEJS_DRY_RUN=" + strconv.FormatBool(stack.GetDryRun()),
	})
	cmd.Stdout, cmd.Stderr = packOutput, stderr
	if err := cmd.Start(); err != nil {
		proxy.Abort(err) // Or the engine would wait for the pack for ever.
		return err
	}
	return proxy.Attach(ctx, cmd)
}
