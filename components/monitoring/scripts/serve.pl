#!/usr/bin/perl
# Usage: serve.pl PORT COMMAND... Answers each request to the pod's address with what the command prints.
# Perl, because bash cannot listen, every Debian and Ubuntu image has it, and it takes a fraction of Python's memory.
use strict;
use warnings;
use IO::Socket::IP;

my ($port, @command) = @ARGV;
my $patience_seconds = 2;

# A container's first process would otherwise ignore the signal.
$SIG{TERM} = sub { exit 0 };
$SIG{PIPE} = 'IGNORE';

# Reads to the end of the headers. Nothing in them is used.
sub has_asked {
    my ($client) = @_;
    my $request = '';
    my $complete = eval {
        local $SIG{ALRM} = sub { die "too slow\n" };
        alarm $patience_seconds;
        until ($request =~ /\n\r?\n/) {
            sysread($client, $request, 8192 - length $request, length $request) or last;
        }
        alarm 0;
        $request =~ /\n\r?\n/;
    };
    return $complete;
}

# A command that fails must fail the scrape: half of its output would pass for the whole.
sub answer {
    open(my $output, '-|', @command) or die "Cannot run $command[0]: $!\n";
    my $metrics = join '', <$output>;
    my ($status, $body) = close($output) ? ('200 OK', $metrics) : ('500 Internal Server Error', "See the pod's log.\n");
    my @headers = ('Content-Type: text/plain; version=0.0.4', 'Content-Length: ' . length $body, 'Connection: close');
    return join "\r\n", "HTTP/1.1 $status", @headers, '', $body;
}

my $server = IO::Socket::IP->new(LocalHost => $ENV{POD_IP}, LocalPort => $port, Listen => 16, ReuseAddr => 1)
    or die "Cannot start: port $port of $ENV{POD_IP} cannot be opened: $@\n", qq({"state": "cannot-start"}\n);

while (1) {
    my $client = $server->accept or next;
    print {$client} answer() if has_asked($client);
    close $client;
}
