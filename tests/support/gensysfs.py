"""Generates a tree like the Neuron driver's in sysfs, to mount over /sys/devices/virtual. Every figure is made up."""
from support.cluster import container_of

KINDS = ("tensors constants model_code model_shared_scratchpad nonshared_scratchpad collectives dma_rings "
         "notifications runtime_memory driver_memory uncategorized").split()
STATUSES = ("success failure timeout exec_bad_input hw_error generic_error resource_error resource_nc_error "
            "invalid_error oob_error unsupported_neff_version execute_completed_with_error "
            "execute_completed_with_num_error execute_failed_to_queue hw_collectives_error hw_hbm_ue_error "
            "hw_repairable_hbm_ue_error hw_nc_ue_error hw_dma_abort_error").split()
GIB = 1 << 30


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{value}\n")


def tree(root, devices, cores=8):
    """Each core holds 2 GiB of tensors and 1 GiB of model code. Returns the folder that has the devices."""
    for number in range(devices):
        device = root / "neuron_device" / f"neuron{number}"
        write(device / "stats/power/utilization", "POWER_STATUS_VALID,1790000000,30.00,70.00,55.00")
        for name in ("mem_ecc_uncorrected", "mem_ecc_repairable_uncorrected", "sram_ecc_uncorrected"):
            write(device / "stats/hardware" / name, 0)
        for core in range(cores):
            stats = device / f"neuron_core{core}" / "stats"
            write(stats / "memory_usage/device_mem/total", 3 * GIB)
            write(stats / "memory_usage/device_mem/peak", 20 * GIB)
            write(stats / "other_info/nc_time_in_use/total", 0)
            for kind in KINDS:
                write(stats / "memory_usage/device_mem" / kind / "total",
                      {"tensors": 2 * GIB, "model_code": GIB}.get(kind, 0))
            for status in STATUSES:
                write(stats / "status" / status / "total", 900 if status == "success" else 0)
    return root / "neuron_device"


def mount(job, root):
    job["spec"]["template"]["spec"]["volumes"].append({"name": "sysfs", "hostPath": {"path": str(root)}})
    container_of(job)["volumeMounts"].append({"name": "sysfs", "mountPath": "/sys/devices/virtual"})
    return job
