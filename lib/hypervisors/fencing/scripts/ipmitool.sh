#!/bin/sh
# fence_ipmilan always gives ipmitool a password as an argument, if only an empty one. The last such option counts,
# and -E takes the password from IPMI_PASSWORD.
exec ipmitool "$@" -E
