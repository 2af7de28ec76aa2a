- hosts: {{ group }}
  become: no
