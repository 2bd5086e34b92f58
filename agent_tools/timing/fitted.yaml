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
    core_start_us: 0.0869
    issue: 10.1
    sync_issue: 3.99
    event_latency: 23.7
    flag_latency: 500.0
    transfer_start: 36.9
    l2_latency: 380.0
    hbm_latency: 160.0
    cube_request: 6.09
    vector_request: 3.54
    miss_request: 2.88
    shared_line: 0.161
    write_request: 6.2
    hbm_share: 1.02
    write_back: 1.3
    l2_share: 0.917
    l2_usable: 0.904
    vector_start: 9.87
    mmad_start: 10.2
  accuracy:
    points: 36
    kernels: 10
    median_error: 0.039
    worst_error: 0.432
