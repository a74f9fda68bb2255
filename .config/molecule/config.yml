---
# What all scenarios share. Each has its groups in inventory/, and the sandbox adds the hosts' addresses.
prerun: false
ansible:
  cfg:
    defaults:
      collections_path: ${MOLECULE_PROJECT_DIRECTORY}/.collections
      forks: 20
    connection:
      pipelining: true
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/.sandbox/${MOLECULE_SCENARIO_NAME}/hosts.yml
  playbooks:
    create: ../create.yml
    destroy: ../destroy.yml
    converge: ../../playbooks/site.yml
verifier:
  name: testinfra
  options:
    verbose: true
    durations: "8"
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
