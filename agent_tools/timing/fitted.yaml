# Written by benchmarks/fit_times.py. `Figures` in chips.py says what each one is.
'2201':
  figures:
    launch_us: 2.1
    core_start_us: 0.171
    issue: 11.4
    sync_issue: 4.04
    event_latency: 17.7
    flag_latency: 602.0
    transfer_start: 16.2
    l2_latency: 128.0
    hbm_latency: 250.0
    cube_request: 5.16
    vector_request: 6.22
    in_flight: 41.4
    shared_line: 0.175
    write_request: 6.45
    hbm_share: 0.823
    write_back: 1.51
    l2_share: 0.948
    l2_usable: 0.89
    vector_start: 10.2
  accuracy:
    points: 49
    kernels: 10
    median_error: 0.1
    worst_error: 0.613
'3510':
  figures:
    launch_us: 2.01
    core_start_us: 0.0824
    issue: 10.1
    sync_issue: 3.99
    event_latency: 23.9
    flag_latency: 500.0
    transfer_start: 36.1
    l2_latency: 264.0
    hbm_latency: 289.0
    cube_request: 3.9
    vector_request: 4.28
    in_flight: 153.0
    shared_line: 0.113
    write_request: 6.1
    hbm_share: 1.01
    write_back: 1.3
    l2_share: 0.955
    l2_usable: 0.9
    vector_start: 10.1
  accuracy:
    points: 38
    kernels: 10
    median_error: 0.018
    worst_error: 0.474
