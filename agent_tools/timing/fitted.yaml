# Written by benchmarks/fit_times.py. `Figures` in chips.py says what each one is.
'2201':
  figures:
    launch_us: 2.11
    core_start_us: 0.167
    issue: 11.4
    sync_issue: 4.04
    event_latency: 17.7
    flag_latency: 621.0
    transfer_start: 13.2
    l2_latency: 120.0
    hbm_latency: 205.0
    cube_request: 4.37
    vector_request: 6.82
    miss_request: 5.11
    shared_line: 0.273
    write_request: 6.11
    hbm_share: 0.832
    write_back: 1.56
    l2_share: 1.01
    l2_usable: 0.889
    vector_start: 10.2
    mmad_start: 10.0
  accuracy:
    points: 49
    kernels: 10
    median_error: 0.125
    worst_error: 0.463
'3510':
  figures:
    launch_us: 2.0
    core_start_us: 0.1
    issue: 12.0
    sync_issue: 4.0
    event_latency: 20.0
    flag_latency: 500.0
    transfer_start: 20.0
    l2_latency: 200.0
    hbm_latency: 200.0
    cube_request: 4.5
    vector_request: 4.5
    miss_request: 4.0
    shared_line: 0.15
    write_request: 6.0
    hbm_share: 0.85
    write_back: 1.3
    l2_share: 1.0
    l2_usable: 0.9
    vector_start: 10.0
    mmad_start: 10.0
  accuracy:
    points: 0
    kernels: 0
    median_error: 0
    worst_error: 0
